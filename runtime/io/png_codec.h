// What the PNG reader, its fast path and the writer share.
#pragma once
#include "io/format.h"

typedef enum Filter { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH } Filter;

static const u8 PNG_SIGNATURE[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
static const double INCHES_PER_METRE = 1 / 0.0254;

// Paeth's predictor, for numbers or vectors of them: whichever of left, up and corner is nearest to
// left + up - corner. Put this way it needs no absolute values.
#define PAETH(SELECT, low, high, corner, pivot)                                                    \
  SELECT((pivot) > (low), SELECT((high) > (pivot), corner, low), high)

bool png_read(Reading *reading);

// libpng overlooks a wrong Adler-32 that lies across chunks, so that one verdict is the fast
// path's.
typedef enum FastResult { FAST_READ, FAST_DECLINED, FAST_WRONG_CHECKSUM } FastResult;

// Reads on from the header of the first IDAT chunk, for an image that is not interlaced and has no
// colour key. Declines anything unusual or wrong.
FastResult png_read_fast(FILE *file, const Plane *image, int depth, bool indexed);

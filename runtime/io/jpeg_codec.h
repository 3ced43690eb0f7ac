// What the JPEG reader, its parallel path and the writer share.
#pragma once
#include "io/format.h"
#include <jpeglib.h>
#include <setjmp.h>

#include <jerror.h> // After jpeglib.h, whose settings number its messages.

enum { DENSITY_PER_INCH = 1, DENSITY_PER_CENTIMETRE = 2, RESTART_NUMBERS = 8 };

// A smaller image is not worth several threads.
enum { JPEG_PARALLEL_PIXELS = 1 << 18 };

typedef struct JpegErrors {
  struct jpeg_error_mgr manager;
  jmp_buf escape;
} JpegErrors;

// An error sets the message and jumps to `escape`. So does a warning, unless it is about a header.
struct jpeg_error_mgr *jpeg_errors_init(JpegErrors *errors);
void jpeg_fail_on_warning(j_common_ptr codec, int level);
#define JPEG_ESCAPE(codec) (((JpegErrors *)(codec)->err)->escape)

// In a header that libjpeg has read or written. Returns the header's size, up to the scan's data,
// or 0 if there are stray bytes between its segments.
size_t jpeg_set_height(u8 *header, size_t bytes, int height);

bool jpeg_read(Reading *reading);

// Decodes bands between restart markers on all cores, once `decoder` has read the header. Declines
// anything unusual or wrong, and leaves the decoder and its file as they were.
bool jpeg_read_bands(j_decompress_ptr decoder, const Reading *reading);

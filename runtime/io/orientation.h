// EXIF: the eight ways in which a picture may lie in its file, and a camera's resolution tags.
#pragma once
#include "io/host_image.h"

typedef struct Exif {
  int orientation;     // 1 to 8.
  double x_dpi, y_dpi; // 0: unknown.
} Exif;

// From a block that starts with its byte order mark. What is missing or broken takes its default.
Exif exif_parse(const u8 *data, size_t bytes);

static inline bool orientation_transposes(int orientation) { return orientation >= 5; }
Shape oriented_shape(Shape stored, int orientation);

// Turns an image of whole bytes upright.
bool orient(HostImage *image, int orientation);

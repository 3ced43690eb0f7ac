// An image in the host's own memory, on its way from or to a file.
#pragma once
#include "pixel/type.h"
#include <stddef.h>

// Vector loops may read and write this far past the last row.
enum { HOST_IMAGE_SLACK = 16 };

// Starts zeroed. Its memory serves one image after another, which saves the page faults.
typedef struct HostImage {
  Plane plane;
  size_t capacity;
} HostImage;

// Whether a file may ask for so much memory.
bool within_memory_limit(double bytes);

// Makes room for `shape`. The samples are garbage.
bool host_image_reserve(HostImage *image, Shape shape);
void host_image_free(HostImage *image);

#include "io/host_image.h"

#include "base/error.h"
#include "base/settings.h"
#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

bool within_memory_limit(double bytes) {
  double limit = (double)(settings.memory_limit ? settings.memory_limit : host_memory());
  return bytes <= limit || fail("it needs %s, and the memory limit is %s", bytes_text(bytes).text,
                                bytes_text(limit).text);
}

bool host_image_reserve(HostImage *image, Shape shape) {
  size_t bytes = shape_bytes(shape) + HOST_IMAGE_SLACK;
  if (bytes > image->capacity) {
    host_image_free(image);
    size_t alignment = bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE;
    bytes = ROUND_UP(bytes, alignment);
    image->plane.data = aligned_alloc(alignment, bytes);
    if (!image->plane.data)
      return fail("out of memory: the host cannot give %s", bytes_text((double)bytes).text);
    if (alignment == HUGE_PAGE)
      madvise(image->plane.data, bytes, MADV_HUGEPAGE);
    image->capacity = bytes;
  }
  image->plane = plane_at(image->plane.data, shape);
  return true;
}

void host_image_free(HostImage *image) {
  free(image->plane.data);
  *image = (HostImage){0};
}

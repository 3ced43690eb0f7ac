// What format.h offers to readers.
#include "base/threads.h"
#include "io/format.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Less than what malloc would map afresh.
enum { BAND_BYTES = 96 << 10 };

static const char TRUNCATED[] = "the file is truncated";

bool reading_begin(Reading *reading, i64 width, i64 height, i64 channels, Type type) {
  if (!shape_make(&reading->shape, width, height, channels, type))
    return false;
  if (!reading->image)
    return true;
  if (!within_memory_limit((double)shape_bytes(reading->shape)))
    return fail("the image is %lldx%lldx%lld %s: %s", width, height, channels, type_names[type],
                error_message());
  return host_image_reserve(reading->image, reading->shape);
}

bool reading_get(Reading *reading, void *data, size_t bytes) {
  return fread(data, 1, bytes, reading->file) == bytes ||
         fail("%s", ferror(reading->file) ? strerror(errno) : TRUNCATED);
}

bool reading_has(Reading *reading, double bytes) {
  double left = (double)(reading->file_bytes - ftello(reading->file));
  return bytes <= left ||
         fail("%s: its header promises %.0f bytes, and %.0f follow", TRUNCATED, bytes, left);
}

typedef struct Lines {
  int descriptor, count, per_band;
  i64 start, bytes;
  TakeLine take;
  void *context;
} Lines;

static bool read_at(int descriptor, u8 *data, i64 bytes, i64 offset) {
  for (i64 done = 0, step; done < bytes; done += step)
    if ((step = pread(descriptor, data + done, bytes - done, offset + done)) <= 0)
      return fail("%s", step ? strerror(errno) : TRUNCATED);
  return true;
}

static bool read_band(void *context, int band) {
  const Lines *lines = context;
  int first = band * lines->per_band, count = MIN(lines->per_band, lines->count - first);
  u8 *stored = allocate(count * lines->bytes);
  bool done = stored && read_at(lines->descriptor, stored, count * lines->bytes,
                                lines->start + first * lines->bytes);
  for (int i = 0; done && i < count; i++)
    done = lines->take(lines->context, first + i, stored + i * lines->bytes);
  free(stored);
  return done;
}

bool reading_lines(Reading *reading, int lines, i64 line_bytes, TakeLine take, void *context) {
  Lines job = {.descriptor = fileno(reading->file),
               .count = lines,
               .per_band = (int)MAX(BAND_BYTES / line_bytes, 1),
               .start = ftello(reading->file),
               .bytes = line_bytes,
               .take = take,
               .context = context};
  return reading_has(reading, (double)line_bytes * lines) &&
         parallel_for(CEIL_DIV(lines, job.per_band), read_band, &job);
}

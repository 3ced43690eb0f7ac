#include "io/ply.h"

#include "io/atomic_file.h"
#include <string.h>

enum { AXES = 3, RGB = 3, CHUNK = 2048 };

SHARED bool is_finite(const u8 *point, i64 size) {
  const f32 *single = (const f32 *)point;
  const f64 *twice = (const f64 *)point;
  return size == sizeof(f32) ? isfinite(single[0]) && isfinite(single[1]) && isfinite(single[2])
                             : isfinite(twice[0]) && isfinite(twice[1]) && isfinite(twice[2]);
}

static i64 count_points(Plane points) {
  i64 count = 0, size = type_size(points.shape.type);
  for (int y = 0; y < points.shape.height; y++)
    for (i64 x = 0; x < points.shape.width; x++)
      count += is_finite(ROW(u8, points, y) + x * AXES * size, size);
  return count;
}

// Returns the end of the records. Inlined for each size, so that the copies are single moves.
SHARED u8 *pack(u8 *to, const Cloud *cloud, int y, int first, int end, i64 size) {
  for (i64 x = first; x < end; x++) {
    const u8 *point = ROW(u8, cloud->points, y) + x * AXES * size;
    if (!is_finite(point, size))
      continue;
    to = mempcpy(to, point, AXES * size);
    if (cloud->colours.data)
      to = mempcpy(to, ROW(u8, cloud->colours, y) + x * RGB, RGB);
  }
  return to;
}

static bool put_cloud(FILE *file, void *context) {
  const Cloud *cloud = context;
  Shape shape = cloud->points.shape;
  bool single = shape.type == TYPE_f32;
  fprintf(file, "ply\nformat binary_%s_endian 1.0\nelement vertex %lld\n",
          __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "little" : "big",
          count_points(cloud->points));
  for (int axis = 0; axis < AXES; axis++)
    fprintf(file, "property %s %c\n", single ? "float" : "double", 'x' + axis);
  if (cloud->colours.data)
    fputs("property uchar red\nproperty uchar green\nproperty uchar blue\n", file);
  fputs("end_header\n", file);

  u8 records[CHUNK * (AXES * sizeof(f64) + RGB)];
  for (int y = 0; y < shape.height; y++)
    for (int x = 0; x < shape.width; x += CHUNK) {
      int end = MIN(x + CHUNK, shape.width);
      const u8 *last = single ? pack(records, cloud, y, x, end, sizeof(f32))
                              : pack(records, cloud, y, x, end, sizeof(f64));
      if (!file_put(file, records, last - records))
        return false;
    }
  return true;
}

bool ply_save(const char *path, Cloud cloud) { return file_write(path, put_cloud, &cloud); }

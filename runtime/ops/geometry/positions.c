#include "ops/geometry/positions.h"

#include "base/common.h"
#include <limits.h>

SHARED void place(Positions *at, int axis, int i, f64 position, bool nearest) {
  u64 fixed = fixed_point(position, nearest);
  u32 low = fixed, high = fixed >> 32, whole = high << (32 - PLACES) | low >> PLACES;
  at->whole[axis][i] = (high + (1U << (PLACES - 1))) >> PLACES ? INT_MIN : (int)whole;
  at->parts[axis][i] = fraction_of(low);
}

SHARED void place_any(Positions *restrict at, Warp warp, bool nearest, int x, int y, int count,
                      bool affine) {
  for (int i = 0; i < count; i++) {
    f64 scale = affine ? 1 : 1 / transformed(warp.matrix, 2, x + i, y);
    place(at, 0, i, transformed(warp.matrix, 0, x + i, y) * scale, nearest);
    place(at, 1, i, transformed(warp.matrix, 1, x + i, y) * scale, nearest);
  }
}

// Whether a chunk's affine positions are so close that their low 32 bits tell them apart.
SHARED bool are_close(const f64 *matrix, i64 axis, int x, int y) {
  return fabs(matrix[3 * axis]) * CHUNK < 1 << (30 - PLACES) &&
         fabs(transformed(matrix, axis, x, y)) < 1 << 30;
}

SHARED void place_close(Positions *restrict at, int axis, Warp warp, bool nearest, int x, int y,
                        int count) {
  u32 origin = (int)transformed(warp.matrix, axis, x, y);
  for (int i = 0; i < count; i++) {
    u32 low = fixed_point(transformed(warp.matrix, axis, x + i, y), nearest);
    at->whole[axis][i] = (int)(origin + ((i32)(low - (origin << PLACES)) >> PLACES));
    at->parts[axis][i] = fraction_of(low);
  }
}

VECTORISED void positions_by_matrix(Positions *at, const Warp *warp, Mapping mapping, bool nearest,
                                    int x, int y, int count) {
  if (mapping != MAPPING_AFFINE) {
    place_any(at, *warp, nearest, x, y, count, false);
  } else if (are_close(warp->matrix, 0, x, y) && are_close(warp->matrix, 1, x, y)) {
    place_close(at, 0, *warp, nearest, x, y, count);
    place_close(at, 1, *warp, nearest, x, y, count);
  } else {
    place_any(at, *warp, nearest, x, y, count, true);
  }
}

VECTORISED void positions_from_map(Positions *restrict at, int axis, const void *map, Type type,
                                   bool nearest, int count) {
  for (int i = 0; i < count; i++)
    place(at, axis, i, type == TYPE_f32 ? ((const f32 *)map)[i] : ((const f64 *)map)[i], nearest);
}

// From images to a flood, and back. Both C and CUDA.
#pragma once
#include "pixel/objects/flood.h"

SHARED u64 key_of_sample(const Flood *flood, Plane plane, int x, int y) {
#define READ_KEY(T, ...)                                                                           \
  case TYPE_##T: {                                                                                 \
    T sample = ROW(T, plane, y)[x];                                                                \
    return RANK(T, sample, flood->upside_down);                                                    \
  }
  switch (plane.shape.type) {
    NUMBER_TYPES(READ_KEY, )
  default:
    return 0;
  }
}

// x and y count from the frame.
SHARED void load_pixel(const Flood *flood, int x, int y) {
  u32 i = (u32)y * flood->stride + x;
  Shape shape = flood->heights.shape;
  x--, y--;
  bool inside = (u32)x < (u32)shape.width && (u32)y < (u32)shape.height, flooded;
  u64 key = inside ? key_of_sample(flood, flood->heights, x, y) : last_key(flood);
  if (flood->watershed) {
    inside = inside && ROW(u8, flood->mask, y)[x / 8] >> x % 8 & 1;
    key = inside ? key : last_key(flood);
    flooded = !inside || ROW(i32, flood->markers, y)[x];
    flood->steps[i] = !inside ? WALL_STEPS : flooded ? 0 : MAX_STEPS;
    if (i % WORD_PIXELS == 0)
      flood->next_front[i / WORD_PIXELS] = 0;
  } else {
    u64 level = inside ? key_of_sample(flood, flood->markers, x, y) : key;
    flooded = level <= key;
    set_key(flood, flood->levels, i, flooded ? key : level);
  }
  set_key(flood, flood->keys, i, key);
  flood->passes[i] = flooded ? FLOODED : i;
  if (i == 0)
    *flood->last_live_sweep = 0;
}

SHARED i32 label_at(const Flood *flood, u32 i) {
  if (is_wall(flood, i))
    return 0;
  u32 root = basin_of(flood, i);
  return ROW(i32, flood->markers, root / flood->stride - 1)[root % flood->stride - 1];
}

// The water has to rise over every pass on its way.
SHARED u64 level_at(const Flood *flood, u32 i) {
  u64 level = key_at(flood, flood->levels, i);
  for (u32 parent; (parent = flood->parents[i]) != i; i = parent) {
    u64 next = key_at(flood, flood->levels, parent);
    level = MAX(level, next);
  }
  return level;
}

SHARED void store_pixel(const Flood *flood, int x, int y) {
  u32 i = (y + 1U) * flood->stride + x + 1;
  if (flood->watershed) {
    ROW(i32, flood->out, y)[x] = label_at(flood, i);
    return;
  }
  u64 level = level_at(flood, i);
#define WRITE_LEVEL(T, ...)                                                                        \
  if (flood->out.shape.type == TYPE_##T)                                                           \
    ROW(T, flood->out, y)[x] = FROM_RANK(T, level, flood->upside_down);
  NUMBER_TYPES(WRITE_LEVEL, )
}

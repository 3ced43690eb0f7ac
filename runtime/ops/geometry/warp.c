// A part of a row goes through three loops: positions, the corners around them, and the blend. Only
// the second is not vectorised.
#include "ops/geometry/warp.h"

#include "cpu/loops.h"
#include "cpu/rows.h"
#include "pixel/type.h"
#include <string.h>

enum { CHUNK = 128, TILE_ROWS = 32 };

Warp warp_of(const Task *task) {
  Warp warp = {.border = int_parameter(task, "border"),
               .fill = sample_encode(task->shape.type, parameter(task, "fill"))};
  Parameter matrix = parameter_list(task, "matrix");
  for (int i = 0; i < matrix.count; i++)
    warp.matrix[i] = matrix.values[i];
  return warp;
}

Mapping mapping_of(const Task *task) {
  const f64 *m = parameter_list(task, "matrix").values;
  return task->input_count > 1                 ? MAPPING_MAPS
         : m[6] == 0 && m[7] == 0 && m[8] == 1 ? MAPPING_AFFINE
                                               : MAPPING_PROJECTIVE;
}

typedef struct Positions {
  i64 x[CHUNK], y[CHUNK];
} Positions;

typedef struct Sampler {
  Plane source;
  Warp warp;
  bool nearest;
  Mapping mapping;
} Sampler;

VECTORISED static void transform(Positions *restrict at, const Sampler *sampler, int x, int y) {
  const f64 *m = sampler->warp.matrix;
  bool affine = sampler->mapping == MAPPING_AFFINE, nearest = sampler->nearest;
  for (int i = 0; i < CHUNK; i++) {
    f64 scale = affine ? 1 : 1 / transformed(m, 2, x + i, y);
    at->x[i] = fixed_point(transformed(m, 0, x + i, y) * scale, nearest);
    at->y[i] = fixed_point(transformed(m, 1, x + i, y) * scale, nearest);
  }
}

VECTORISED static void read_map(i64 *restrict fixed, const void *map, Type type, bool nearest,
                                int count) {
  for (int i = 0; i < count; i++)
    fixed[i] =
        fixed_point(type == TYPE_f32 ? ((const f32 *)map)[i] : ((const f64 *)map)[i], nearest);
}

// `side` by `side` pixels, of which some may lie outside.
static void gather_at_edge(u8 *upper, u8 *lower, const Sampler *sampler, i64 x, i64 y, int side,
                           const u8 *fill) {
  Shape shape = sampler->source.shape;
  i64 pixel = (i64)shape.channels * type_size(shape.type);
  for (int i = 0; i < side * side; i++) {
    int column = neighbour(sampler->warp.border, x, i % 2, shape.width);
    int row = neighbour(sampler->warp.border, y, i / 2, shape.height);
    memcpy((i / 2 ? lower : upper) + i % 2 * pixel,
           (row | column) < 0 ? fill : ROW(u8, sampler->source, row) + column * pixel, pixel);
  }
}

// Copies each position's pixel to `upper` or, with a `side` of 2, a pair of pixels to each.
SHARED void gather_sized(u8 *restrict upper, u8 *restrict lower, const Sampler *sampler,
                         const Positions *at, int count, const u8 *fill, i64 pixel, int side) {
  Plane source = sampler->source;
  bool constant = sampler->warp.border == BORDER_CONSTANT;
  for (int i = 0; i < count; i++, upper += side * pixel, lower += side * pixel) {
    i64 x = at->x[i], y = at->y[i];
    const u8 *from = fill;
    i64 down = 0;
    if (well_inside(x, source.shape.width, side == 1) &&
        well_inside(y, source.shape.height, side == 1)) {
      from = ROW(u8, source, y >> PLACES) + (x >> PLACES) * pixel, down = source.pitch;
    } else if (!constant || touches(x, y, source.shape)) {
      gather_at_edge(upper, lower, sampler, x, y, side, fill);
      continue;
    }
    memcpy(upper, from, side * pixel);
    if (side == 2)
      memcpy(lower, from + down, side * pixel);
  }
}

// `fill` holds two pixels.
static void gather(u8 *upper, u8 *lower, const Sampler *sampler, const Positions *at, int count,
                   const u8 *fill) {
  int pixel = sampler->source.shape.channels * type_size(sampler->source.shape.type);
#define GATHER(bytes)                                                                              \
  (sampler->nearest ? gather_sized(upper, lower, sampler, at, count, fill, bytes, 1)               \
                    : gather_sized(upper, lower, sampler, at, count, fill, bytes, 2))
#define FIXED(bytes) pixel == (bytes) ? GATHER(bytes):
  FIXED(1) FIXED(2) FIXED(3) FIXED(4) FIXED(6) FIXED(8) FIXED(12) FIXED(16) GATHER(pixel);
}

typedef void (*Blend)(void *out, const void *upper, const void *lower, const Positions *at,
                      int count, int channels);

#define DEFINE_BLEND(T, ...)                                                                       \
  SHARED void blend_pixels_##T(T *restrict out, const T *upper, const T *lower,                    \
                               const Positions *at, int count, i64 channels) {                     \
    typedef REAL_OF(T) R;                                                                          \
    for (i64 i = 0; i < count; i++)                                                                \
      for (i64 c = 0; c < channels; c++) {                                                         \
        i64 left = 2 * i * channels + c, right = left + channels;                                  \
        R across = fraction_of(at->x[i]), down = fraction_of(at->y[i]);                            \
        R corners[] = {upper[left], upper[right], lower[left], lower[right]};                      \
        R above = BLEND(T, corners[0], corners[1], across);                                        \
        R below = BLEND(T, corners[2], corners[3], across), value = BLEND(T, above, below, down);  \
        out[i * channels + c] = CAST(T, R, value);                                                 \
      }                                                                                            \
  }                                                                                                \
  VECTORISED static void blend_##T(void *out, const void *upper, const void *lower,                \
                                   const Positions *at, int count, int channels) {                 \
    if (channels == 1)                                                                             \
      blend_pixels_##T(out, upper, lower, at, count, 1);                                           \
    else if (channels == 4)                                                                        \
      blend_pixels_##T(out, upper, lower, at, count, 4);                                           \
    else                                                                                           \
      blend_pixels_##T(out, upper, lower, at, count, channels);                                    \
  }
NUMBER_TYPES(DEFINE_BLEND, )
#define LIST_BLEND(T, ...) [TYPE_##T] = blend_##T,
static const Blend blends[] = {NUMBER_TYPES(LIST_BLEND, )};

// Goes by tiles, whose part of the source stays in the cache at any angle.
static void warp_band(Band *band) {
  const Task *task = band->task;
  const Sampler *sampler = band->context;
  Shape shape = task->shape;
  i64 pair = 2L * shape.channels * type_size(shape.type);
  u8 *upper = band_scratch(band, CHUNK * pair), *lower = band_scratch(band, CHUNK * pair);
  u8 *fill = band_scratch(band, pair);
  fill_samples(type_size(shape.type), fill, sampler->warp.fill, 2L * shape.channels);
  Reader maps[2];
  for (int i = 1; i < task->input_count; i++)
    maps[i - 1] = reader_new(band, i, CHUNK);
  Writer writer = writer_new(band, CHUNK);
  Positions at = {0};

  int tile_rows = sampler->mapping == MAPPING_MAPS ? 1 : TILE_ROWS;
  for (int top = band->first; top < band->end; top += tile_rows)
    for (int x = 0; x < shape.width; x += CHUNK)
      for (int y = top; y < MIN(top + tile_rows, band->end); y++) {
        int count = MIN(CHUNK, shape.width - x);
        if (sampler->mapping != MAPPING_MAPS)
          transform(&at, sampler, x, y);
        for (int i = 1; i < task->input_count; i++)
          read_map(i == 1 ? at.x : at.y, read_row(&maps[i - 1], x, y, count),
                   task->inputs[i].shape.type, sampler->nearest, count);
        u8 *out = begin_row(&writer, x, y);
        gather(sampler->nearest ? out : upper, lower, sampler, &at, count, fill);
        if (!sampler->nearest)
          blends[shape.type](out, upper, lower, &at, count, shape.channels);
        end_row(&writer, x, y, count);
      }
}

static void store_band(Band *band) {
  const Plane *plane = band->context;
  Interpreter *source = interpreter_new(band, &band->task->inputs[0].program, plane->shape.width);
  for (int y = band->first; y < band->end; y++)
    interpret(source, 0, y, plane->shape.width, NULL, ROW(u8, *plane, y));
}

// Input 0 in memory, where it may be already.
static bool source_plane(Task *task, Plane *plane) {
  const Program *program = &task->inputs[0].program;
  Shape shape = task->inputs[0].shape;
  const void *first = program_in_place(program, 0, 0, shape.width);
  if (first && program->sources->y.border == BORDER_NONE) {
    *plane = (Plane){shape, (u8 *)first, program->sources->pitch};
    return true;
  }
  *plane = plane_at(task_scratch(task, shape_bytes(shape)), shape);
  return plane->data && run_in_bands(task, shape.height, row_samples(shape), 0, store_band, plane);
}

static bool warp(Task *task) {
  Sampler sampler = {
      .warp = warp_of(task), .nearest = parameter(task, "nearest"), .mapping = mapping_of(task)};
  return source_plane(task, &sampler.source) &&
         run_in_bands(task, task->shape.height, 4LL * row_samples(task->shape), 0, warp_band,
                      &sampler);
}

// A source's pixel is read four times, so only a little is worth fusing into it.
OPERATION(warp, .fused_inputs = 1, .prologue_limit = 3, .epilogue_limit = 32, .whole_pixels = true,
          .run_on_cpu = warp);
OPERATION(remap, .fused_inputs = 3, .prologue_limit = 12, .epilogue_limit = 32,
          .whole_pixels = true, .run_on_cpu = warp);

// A part of a row goes through a loop for each step. Only the one that gathers is not vectorised.
#include "ops/geometry/warp.h"

#include "cpu/loops.h"
#include "cpu/rows.h"
#include "ops/geometry/positions.h"
#include "ops/geometry/turn.h"
#include "pixel/type.h"
#include <string.h>

enum { TILE_ROWS = 32 };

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

// For each position the four pixels around it, in raster order, and its fractions once for each
// channel. With one channel they lie together, which takes fewer stores: four bytes in the first
// array, and otherwise the two of a row in the left one's.
// Three bytes that are to be blended take the room of four.
typedef struct Corners {
  u8 *pixels[4];
  f32 *parts[2];
  const u8 *fill;
} Corners;

typedef struct Sampler {
  Plane source;
  Warp warp;
  bool nearest;
  Mapping mapping;
} Sampler;

static const u8 *corner_at_edge(const Sampler *sampler, i64 x, i64 y, int corner, const u8 *fill) {
  Shape shape = sampler->source.shape;
  int column = neighbour(sampler->warp.border, x * (1 << PLACES), corner % 2, shape.width);
  int row = neighbour(sampler->warp.border, y * (1 << PLACES), corner / 2, shape.height);
  i64 pixel = (i64)shape.channels * type_size(shape.type);
  return (row | column) < 0 ? fill : ROW(u8, sampler->source, row) + column * pixel;
}

// A pixel may be copied with a part of the next, so the last column counts as the edge.
SHARED void gather_sized(Corners to, const Sampler *sampler, const Positions *at, int count,
                         i64 pixel, int corners, bool together) {
  Plane source = sampler->source;
  u32 width = source.shape.width, height = source.shape.height, side = corners / 4;
  u32 columns = MAX(width - 1, side) - side, rows = height - side;
  bool constant = sampler->warp.border == BORDER_CONSTANT;
  i64 copied = together                                  ? 2 * pixel
               : pixel == 3 || pixel == 6 || pixel == 12 ? pixel / 3 * 4
                                                         : pixel;
  i64 slot = pixel == 3 && corners == 4 ? 4 : pixel;
#define CORNER(c)                                                                                  \
  (!together    ? to.pixels[c] + i * slot                                                          \
   : pixel == 1 ? to.pixels[0] + 4 * i + (c)                                                       \
                : to.pixels[(c)&2] + (2 * i + (c) % 2) * pixel)
#define IS_INSIDE(i) ((u32)at->whole[0][i] < columns && (u32)at->whole[1][i] < rows)
#define COPY_INSIDE(x, y)                                                                          \
  UNROLLED for (int c = 0; c < corners; c += 1 + together) memcpy(                                 \
      CORNER(c), ROW(u8, source, y) + (x)*pixel + c / 2 * source.pitch + c % 2 * pixel, copied)
  // A line lies between its ends.
  if (sampler->mapping == MAPPING_AFFINE && IS_INSIDE(0) && IS_INSIDE(count - 1)) {
#pragma GCC unroll 4
    for (i64 i = 0; i < count; i++) {
      u32 x = at->whole[0][i], y = at->whole[1][i];
      COPY_INSIDE(x, y);
    }
    return;
  }
  for (i64 i = 0; i < count; i++) {
    u32 x = at->whole[0][i], y = at->whole[1][i];
    if (__builtin_expect(IS_INSIDE(i), 1)) {
      COPY_INSIDE(x, y);
    } else if (constant && (x + 1 > width || y + 1 > height)) {
      UNROLLED for (int c = 0; c < corners; c++) memcpy(CORNER(c), to.fill, pixel);
    } else {
      UNROLLED for (int c = 0; c < corners; c++)
          memcpy(CORNER(c), corner_at_edge(sampler, (int)x, (int)y, c, to.fill), pixel);
    }
  }
}

__attribute__((noinline)) static void gather(Corners to, const Sampler *sampler,
                                             const Positions *at, int count) {
  int channels = sampler->source.shape.channels,
      pixel = channels * type_size(sampler->source.shape.type);
#define GATHER(bytes)                                                                              \
  (sampler->nearest ? gather_sized(to, sampler, at, count, bytes, 1, false)                        \
   : channels == 1  ? gather_sized(to, sampler, at, count, bytes, 4, true)                         \
                    : gather_sized(to, sampler, at, count, bytes, 4, false))
#define FIXED(bytes) pixel == (bytes) ? GATHER(bytes):
  COMMON_PIXEL_SIZES(FIXED) GATHER(pixel);
}

// Bytes come out of a word by shifts, which vectors do faster than shuffles.
SHARED bool is_one_word(i64 channels, i64 size) {
  return size == 1 && (channels == 3 || channels == 4);
}

SHARED i32 byte_of(u32 word, int shift, bool is_signed) {
  return is_signed ? (i32)(word << (24 - shift)) >> 24 : (i32)(word >> shift & 0xFF);
}

// One wide move beats two exact ones, and the next pixel mends what it spoils.
SHARED void drop_fourths(u8 *restrict out, const u8 *words, i64 count) {
#pragma GCC unroll 4
  for (i64 i = 0; i < count - 1; i++)
    memcpy(out + 3 * i, words + 4 * i, 4);
  memcpy(out + 3 * (count - 1), words + 4 * (count - 1), 3);
}

// A cast of a real that lies between two Ts, and so needs no clamping.
#define ROUND_WITHIN(T, value)                                                                     \
  (IS_FLOAT(T)     ? (T)(value)                                                                    \
   : sizeof(T) < 4 ? (T)BITS_OF((f32)(value) + ROUNDER)                                            \
                   : (T)BITS_OF((f64)(value) + ROUNDER_F64))

#define DEFINE_BLEND(T, ...)                                                                       \
  SHARED T blend_one_##T(const REAL_OF(T) values[4], Corners from, i64 i) {                        \
    typedef REAL_OF(T) R;                                                                          \
    R across = from.parts[0][i], down = from.parts[1][i];                                          \
    R above = BLEND(T, values[0], values[1], across);                                              \
    R below = BLEND(T, values[2], values[3], across), value = BLEND(T, above, below, down);        \
    return ROUND_WITHIN(T, value);                                                                 \
  }                                                                                                \
  SHARED void blend_from_##T(T *restrict out, Corners from, i64 samples, bool together) {          \
    for (i64 i = 0; i < samples; i++) {                                                            \
      REAL_OF(T) values[4];                                                                        \
      UNROLLED for (int c = 0; c < 4; c++) values[c] =                                             \
          !together        ? ((T *)from.pixels[c])[i]                                              \
          : sizeof(T) == 1 ? (REAL_OF(T))byte_of(((u32 *)from.pixels[0])[i], 8 * c, IS_SIGNED(T))  \
          : sizeof(T) == 2 ? (T)(((u32 *)from.pixels[c & 2])[i] >> c % 2 * 16)                     \
                           : ((T *)from.pixels[c & 2])[2 * i + c % 2];                             \
      out[i] = blend_one_##T(values, from, i);                                                     \
    }                                                                                              \
  }                                                                                                \
  SHARED void blend_words_##T(u8 *restrict out, Corners from, i64 count, int channels) {           \
    for (i64 i = 0; i < count; i++) {                                                              \
      u32 word = 0;                                                                                \
      UNROLLED for (int shift = 0; shift < 8 * channels; shift += 8) {                             \
        REAL_OF(T) values[4];                                                                      \
        UNROLLED for (int c = 0; c < 4; c++) values[c] =                                           \
            byte_of(((u32 *)from.pixels[c])[i], shift, IS_SIGNED(T));                              \
        word |= (u32)(u8)blend_one_##T(values, from, i) << shift;                                  \
      }                                                                                            \
      memcpy(out + 4 * i, &word, 4);                                                               \
    }                                                                                              \
  }                                                                                                \
  VECTORISED static void blend_##T(void *out, Corners from, int count, i64 channels) {             \
    u8 words[4 * CHUNK];                                                                           \
    if (channels == 1) {                                                                           \
      blend_from_##T(out, from, count, true);                                                      \
    } else if (!is_one_word(channels, sizeof(T))) {                                                \
      blend_from_##T(out, from, count *channels, false);                                           \
    } else if (channels == 4) {                                                                    \
      blend_words_##T(out, from, count, 4);                                                        \
    } else {                                                                                       \
      blend_words_##T(words, from, count, 3);                                                      \
      drop_fourths(out, words, count);                                                             \
    }                                                                                              \
  }
NUMBER_TYPES(DEFINE_BLEND, )
#define LIST_BLEND(T, ...) [TYPE_##T] = blend_##T,
static __typeof__(&blend_u8) const blends[] = {NUMBER_TYPES(LIST_BLEND, )};

static Corners corners_new(Band *band, const Sampler *sampler, Positions *at) {
  Shape shape = sampler->source.shape;
  i64 size = type_size(shape.type), samples = (CHUNK + 1LL) * shape.channels;
  u8 *fill = band_scratch(band, shape.channels * size);
  fill_samples((int)size, fill, sampler->warp.fill, shape.channels);
  Corners corners = {.fill = fill};
  for (int c = 0; c < 4; c++)
    corners.pixels[c] = band_scratch(band, 4 * samples * size);
  bool spreads = shape.channels > 1 && !is_one_word(shape.channels, size);
  for (int axis = 0; axis < 2; axis++)
    corners.parts[axis] =
        spreads ? band_scratch(band, samples * (i64)sizeof(f32)) : at->parts[axis];
  return corners;
}

static void sample(void *out, Corners corners, const Sampler *sampler, Positions *at, int count) {
  Shape shape = sampler->source.shape;
  gather(corners, sampler, at, count);
  if (sampler->nearest) {
    memcpy(out, corners.pixels[0], (size_t)count * shape.channels * type_size(shape.type));
    return;
  }
  for (int axis = 0; axis < 2 && corners.parts[axis] != at->parts[axis]; axis++)
    spread_channel(sizeof(f32), corners.parts[axis], at->parts[axis], shape.channels, count);
  blends[shape.type](out, corners, count, shape.channels);
}

// Goes by tiles, whose part of the source stays in the cache at any angle.
static void warp_band(Band *band) {
  const Task *task = band->task;
  const Sampler *sampler = band->context;
  Shape shape = task->shape;
  Reader maps[2];
  for (int i = 1; i < task->input_count; i++)
    maps[i - 1] = reader_new(band, i, CHUNK);
  Writer writer = writer_new(band, CHUNK);
  Positions at = {0};
  Corners corners = corners_new(band, sampler, &at);

  int tile_rows = sampler->mapping == MAPPING_MAPS ? 1 : TILE_ROWS;
  for (int top = band->first; top < band->end; top += tile_rows)
    for (int x = 0; x < shape.width; x += CHUNK)
      for (int y = top; y < MIN(top + tile_rows, band->end); y++) {
        int count = MIN(CHUNK, shape.width - x);
        if (sampler->mapping != MAPPING_MAPS)
          positions_by_matrix(&at, &sampler->warp, sampler->mapping, sampler->nearest, x, y, count);
        for (int i = 1; i < task->input_count; i++)
          positions_from_map(&at, i - 1, read_row(&maps[i - 1], x, y, count),
                             task->inputs[i].shape.type, sampler->nearest, count);
        sample(begin_row(&writer, x, y), corners, sampler, &at, count);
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
  const void *first = rows_in_place(program, 0, 0, shape.width);
  if (first) {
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

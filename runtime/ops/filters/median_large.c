// Medians of any `size`. The input comes with its border.
#include "cpu/band.h"
#include "ops/filters/median_bytes.h"
#include "pixel/filters/median.h"
#include "pixel/window.h"

enum { DIGITS = 256, SMALLEST_STEP = 16 };

// The results along a tile's side: more share the sort, and fewer shorten the pivot's way.
static int tile_step(int size) { return MAX(size + size / 2, SMALLEST_STEP); }

typedef struct Tile {
  int x, y, width, height, channel; // Of its results.
  u64 *keys;                        // In rows of `side`, as are the ranks.
  u32 *ranks, *places, *spare;
  int side, size;
} Tile;

SHARED i64 index_of(const Tile *tile, u32 place) {
  return (i64)place_y(place) * tile->side + place_x(place);
}

#define DEFINE_READ(K)                                                                             \
  static void read_##K(u64 *keys, const void *row, i64 stride, int count, Type type) {             \
    K flip = key_flip(type, false);                                                                \
    for (int x = 0; x < count; x++) {                                                              \
      K bits = ((const K *)row)[x * stride];                                                       \
      keys[x] = type == TYPE_f32   ? FLOAT_KEY(u32, f32_from_bits(bits), flip)                     \
                : type == TYPE_f64 ? FLOAT_KEY(u64, f64_from_bits(bits), flip)                     \
                                   : (K)(bits ^ flip);                                             \
    }                                                                                              \
  }
DEFINE_READ(u8)
DEFINE_READ(u16)
DEFINE_READ(u32)
DEFINE_READ(u64)

// A radix sort of the places by their keys.
static void sort_places(Tile *tile, int count, int bits) {
  for (int shift = 0; shift < bits; shift += 8) {
    u32 starts[DIGITS] = {0}, *digits = tile->ranks, *sorted = tile->spare;
    for (int i = 0; i < count; i++)
      starts[digits[i] = tile->keys[index_of(tile, tile->places[i])] >> shift & (DIGITS - 1)]++;
    for (u32 digit = 0, sum = 0; digit < DIGITS; digit++) {
      sum += starts[digit];
      starts[digit] = sum - starts[digit];
    }
    for (int i = 0; i < count; i++)
      sorted[starts[digits[i]]++] = tile->places[i];
    tile->spare = tile->places;
    tile->places = sorted;
  }
}

SHARED const u8 *sample_at(Plane plane, const Tile *tile, int x, int y) {
  return ROW(u8, plane, tile->y + y) +
         ((i64)(tile->x + x) * plane.shape.channels + tile->channel) * type_size(plane.shape.type);
}

static Ranking rank_tile(Tile *tile, Plane in) {
  Type type = in.shape.type;
  int width = tile->width + tile->size - 1, count = 0;
  for (int y = 0; y < tile->height + tile->size - 1; y++) {
    FOR_SIZE(read, type_size(type))
    (tile->keys + (i64)y * tile->side, sample_at(in, tile, 0, y), in.shape.channels, width, type);
    for (int x = 0; x < width; x++)
      tile->places[count++] = place_of(x, y);
  }
  sort_places(tile, count, type_bits(type));
  for (int rank = 0; rank < count; rank++)
    tile->ranks[index_of(tile, tile->places[rank])] = rank;
  u64 nan = ~0ULL >> (64 - type_bits(type));
  while (type_is_float(type) && count && tile->keys[index_of(tile, tile->places[count - 1])] == nan)
    count--;
  return (Ranking){tile->ranks, tile->places, tile->side, tile->size, count};
}

// The rank of the window's lower median, or of a NaN if it holds nothing else. Then moves down.
SHARED u32 next_median(Slide *slide, Ranking ranking) {
  count_row(slide, ranking, slide->y + ranking.size - 1, 1);
  u32 median = ranking.numbers;
  if (slide->numbers) {
    int wanted = (slide->numbers - 1) / 2;
    if (slide->below > wanted) {
      while (slide->below > wanted)
        slide->below -= in_window(slide, ranking, --slide->pivot);
      median = slide->pivot;
    } else {
      while (slide->below <= wanted)
        slide->below += in_window(slide, ranking, slide->pivot++);
      median = slide->pivot - 1;
    }
  }
  count_row(slide, ranking, slide->y++, -1);
  return median;
}

// Leaves in `medians` the place of each.
VECTORISED static void find_medians(u32 *medians, const Tile *tile, Ranking ranking) {
  u32 pivot = ranking.numbers / 2;
  for (int x = 0; x < tile->width; x++) {
    Slide slide = slide_at(ranking, x, 0, pivot);
    for (int y = 0; y < tile->height; y++) {
      medians[y * tile->width + x] = ranking.places[next_median(&slide, ranking)];
      pivot = y ? pivot : slide.pivot;
    }
  }
}

#define DEFINE_WRITE(K)                                                                            \
  static void write_##K(const Tile *tile, const u32 *medians, Plane out, Plane in) {               \
    for (int y = 0; y < tile->height; y++)                                                         \
      for (int x = 0; x < tile->width; x++, medians++)                                             \
        *(K *)sample_at(out, tile, x, y) =                                                         \
            *(const K *)sample_at(in, tile, place_x(*medians), place_y(*medians));                 \
  }
DEFINE_WRITE(u8)
DEFINE_WRITE(u16)
DEFINE_WRITE(u32)
DEFINE_WRITE(u64)

// A band is some of the tiles.
static void median_band(Band *band) {
  Plane in = band->task->inputs[0].plane, out = band->task->out;
  int size = int_parameter(band->task, "size"), step = tile_step(size);
  int columns = CEIL_DIV(out.shape.width, step);
  Tile tile = {.side = MIN(step, out.shape.width) + size - 1, .size = size};
  i64 area = (i64)tile.side * (MIN(step, out.shape.height) + size - 1);
  tile.keys = band_scratch(band, area * 8);
  tile.ranks = band_scratch(band, area * 4);
  tile.places = band_scratch(band, area * 4);
  tile.spare = band_scratch(band, area * 4);
  for (int i = band->first; i < band->end; i++) {
    tile.x = i % columns * step, tile.width = MIN(step, out.shape.width - tile.x);
    tile.y = i / columns * step, tile.height = MIN(step, out.shape.height - tile.y);
    for (tile.channel = 0; tile.channel < out.shape.channels; tile.channel++) {
      Ranking ranking = rank_tile(&tile, in);
      find_medians(tile.spare, &tile, ranking);
      FOR_SIZE(write, type_size(out.shape.type))(&tile, tile.spare, out, in);
    }
  }
}

static bool median_large(Task *task) {
  Shape shape = task->shape;
  int size = int_parameter(task, "size"), step = tile_step(size);
  if (type_bits(shape.type) == 8 && size <= MAX_COUNTED_SIZE)
    return median_of_bytes(task);
  return run_in_bands(task, CEIL_DIV(shape.width, step) * CEIL_DIV(shape.height, step),
                      32LL * step * step * shape.channels, 0, median_band, NULL);
}

OPERATION(median_large, .run_on_cpu = median_large);

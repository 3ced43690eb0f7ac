// A block sorts a tile of one channel, and each thread slides down part of a column. A tile that
// does not fit shared memory is in the block's own part of `scratch`.
#include "pixel/filters/median.h"
#include "pixel/window.h"

typedef Sample<Type(TYPE)> T;
typedef decltype(BITS_OF(T())) Key;
constexpr Key LAST = ~Key(0);

SHARED Key key_of(T sample) {
  Key flip = key_flip(Type(TYPE), false);
  return IS_FLOAT(T) ? FLOAT_KEY(Key, sample, flip) : BITS_OF(sample) ^ flip;
}

// Bitonic, two steps at a time. Equal keys stay in the order of their places, which keeps the
// pivot's way short where the image is flat.
SHARED void sort(Key *keys, u32 *places, int count) {
  for (int length = 2; length <= count; length *= 2)
    for (int gap = length / 2; gap >= 1; gap /= 4) {
      int half = MAX(gap / 2, 1);
      for (int i = threadIdx.x; i < count / 4; i += blockDim.x) {
        int first = 4 * i - 3 * (i & (half - 1));
        Key key[4];
        u32 place[4];
        auto order = [&](int a, int b) {
          bool above = key[a] > key[b] || (key[a] == key[b] && place[a] > place[b]);
          bool swap = above != (((first + a * half) & length) != 0);
          Key low_key = swap ? key[b] : key[a];
          u32 low_place = swap ? place[b] : place[a];
          key[b] = swap ? key[a] : key[b], place[b] = swap ? place[a] : place[b];
          key[a] = low_key, place[a] = low_place;
        };
#pragma unroll
        for (int j = 0; j < 4; j++)
          key[j] = keys[first + j * half], place[j] = places[first + j * half];
        if (gap > 1)
          order(0, 2), order(1, 3);
        order(0, 1), order(2, 3);
#pragma unroll
        for (int j = 0; j < 4; j++)
          keys[first + j * half] = key[j], places[first + j * half] = place[j];
      }
      __syncthreads();
    }
}

SHARED u32 count_numbers(const Key *keys, int count) {
  int numbers = 0;
  for (int step = count; step >= 1; step /= 2)
    numbers += numbers + step <= count && keys[numbers + step - 1] != LAST ? step : 0;
  return IS_FLOAT(T) ? numbers : count;
}

// `side` is a power of two.
KERNEL __launch_bounds__(1024)
    median_ranks(Plane out, Plane in, int size, int side, int columns, i64 tiles, u8 *scratch) {
  extern __shared__ __align__(16) u8 shared[];
  int count = side * side, step = side - size + 1, channels = in.shape.channels;
  int shift = 31 - __clz(side);
  Key *keys = (Key *)(IN_SHARED ? shared : scratch + (i64)blockIdx.x * count * (sizeof(Key) + 4));
  u32 *places = (u32 *)(keys + count), *ranks = (u32 *)keys;

  for (i64 tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    int channel = tile % channels, left = tile / channels % columns * step,
        top = tile / channels / columns * step;
    auto sample = [&](Plane plane, int x, int y) -> T & {
      return ROW(T, plane, top + y)[(left + x) * channels + channel];
    };
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      int x = i & (side - 1), y = i >> shift;
      bool inside = left + x < in.shape.width && top + y < in.shape.height;
      keys[i] = inside ? key_of(sample(in, x, y)) : LAST;
      places[i] = place_of(x, y) | (inside ? 0 : 1U << 31);
    }
    __syncthreads();
    sort(keys, places, count);
    Ranking ranking = {ranks, places, side, size, count_numbers(keys, count)};
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x)
      ranks[(place_y(places[i]) & (side - 1)) * side + place_x(places[i])] = i;
    __syncthreads();

    int width = MIN(step, out.shape.width - left), height = MIN(step, out.shape.height - top);
    int parts = MAX((int)blockDim.x / width, 1), rows = CEIL_DIV(height, parts);
    for (int i = threadIdx.x; i < width * CEIL_DIV(height, rows); i += blockDim.x) {
      int x = i % width, first = i / width * rows;
      u32 pivot = ranks[(first + size / 2) * side + x + size / 2];
      Slide slide = slide_at(ranking, x, first, MIN(pivot, ranking.numbers));
      for (int y = first; y < MIN(first + rows, height); y++) {
        u32 place = places[next_median(&slide, ranking)];
        sample(out, x, y) = sample(in, place_x(place), place_y(place));
      }
    }
    __syncthreads();
  }
}

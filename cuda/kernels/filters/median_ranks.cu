// A block sorts a tile of one channel, and each warp slides down some of its columns. A tile that
// does not fit shared memory is in the block's own part of `scratch`.
#include "filters/median.cuh"
#include "lanes.cuh"
#include "pixel/filters/median.h"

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
    numbers += numbers + step <= count && keys[numbers + step - 1] != NAN_KEY ? step : 0;
  return IS_FLOAT(T) ? numbers : count;
}

// The place of the window's lower median. Then moves down. The pivot moves 32 ranks at a time, and
// each lane keeps its own part of the counts.
SHARED u32 next_place(Slide *slide, Ranking ranking) {
  int lane = threadIdx.x % 32;
  count_row(slide, ranking, slide->y + ranking.size - 1, 1);
  int numbers = IS_FLOAT(T) ? sum_of_lanes<32>(slide->numbers) : ranking.size * ranking.size;
  int lacking = (numbers - 1) / 2 - sum_of_lanes<32>(slide->below), own;
  auto look = [&] {
    return __ballot_sync(~0U, own = in_window(slide, ranking, slide->pivot + lane));
  };
  u32 inside;
  if (lacking < 0)
    do
      slide->pivot -= 32, inside = look(), lacking += __popc(inside), slide->below -= own;
    while (lacking < 0);
  else
    while (inside = look(), __popc(inside) <= lacking)
      slide->pivot += 32, lacking -= __popc(inside), slide->below += own;
  count_row(slide, ranking, slide->y++, -1);
  int before = __popc(__ballot_sync(~0U, __popc(inside << (31 - lane)) <= lacking));
  return ranking.places[slide->pivot + before];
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
      keys[i] = inside ? key_of(sample(in, x, y)) : NAN_KEY;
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
    int share = CEIL_DIV(width * height, blockDim.x / 32), lane = threadIdx.x % 32;
    int first = threadIdx.x / 32 * share, end = MIN(first + share, width * height);
    Slide slide = {0, 0, ranking.numbers / 2 & -32};
    for (int i = first, rows; i < end; i += rows) {
      int x = i / height, y = i % height;
      rows = MIN(MIN(end - i, height - y), 32);
      if (i == first || y == 0)
        slide = slide_at(ranking, x, y, slide.pivot);
      u32 place = 0;
      for (int row = 0; row < rows; row++) {
        u32 median = next_place(&slide, ranking);
        place = row == lane ? median : place;
      }
      if (lane < rows)
        sample(out, x, y + lane) = sample(in, place_x(place), place_y(place));
    }
    __syncthreads();
  }
}

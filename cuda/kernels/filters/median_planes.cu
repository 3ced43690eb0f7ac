// Finds a median's key a bit at a time, from the top. A window is a mask of the samples that may
// still be its median, so a step counts 32 of them in one instruction. A block keeps the bit planes
// of a tile of one channel in shared memory, and a thread takes EACH windows of a column at once.
#include "filters/median.cuh"
#include "tile.cuh"

constexpr int BITS = 8 * sizeof(T), WARPS = THREADS / 32;
// The rows of a thread's windows, end to end.
constexpr int WORDS = CEIL_DIV((SIZE + EACH - 1) * SIZE, 32);

// 64 columns of each plane. A last plane says which samples are not NaN.
typedef uint2 Row[BITS + 1];

// Lane i gets bit i of each lane's word.
SHARED u32 transposed_bits(u32 word) {
#pragma unroll
  for (int step = 16; step; step /= 2) {
    bool upper = threadIdx.x & step;
    u32 other = __shfl_xor_sync(~0U, word, step), low = ~0U / ((1 << step) + 1);
    u32 kept = upper ? ~low : low;
    word = word & kept | __funnelshift_l(other, other, upper ? -step : step) & ~kept;
  }
  return word;
}

SHARED void slice_row(Row row, Plane in, int left, int y, int channel) {
  int lane = threadIdx.x % 32;
  auto key_at = [&](int x) {
    return key_of(ROW(T, in, y)[MIN(x, in.shape.width - 1) * in.shape.channels + channel]);
  };
  Key keys[] = {key_at(left + lane), key_at(left + 32 + lane)};
#pragma unroll
  for (int bit = 0; bit < 2 * BITS; bit += 32) {
    u32 word = BITS < 32 ? keys[0] | keys[1] << BITS % 32 : keys[bit / BITS] >> bit % BITS;
    word = transposed_bits(word);
    if (u32 at = bit + lane; at < 2 * BITS)
      (&row[at % BITS].x)[at / BITS] = word;
  }
  if (IS_FLOAT(T))
    row[BITS] = {__ballot_sync(~0U, keys[0] != NAN_KEY), __ballot_sync(~0U, keys[1] != NAN_KEY)};
}

SHARED void read_plane(u32 (&words)[WORDS], const Row *rows, int plane) {
#pragma unroll
  for (int y = 0; y < SIZE + EACH - 1; y++) {
    int word = y * SIZE / 32, at = y * SIZE % 32;
    uint2 row = rows[y][plane];
    u32 bits = __funnelshift_r(row.x, row.y, threadIdx.x) & ~(~0U << SIZE);
    words[word] = at ? words[word] + (bits << at) : bits;
    if (at + SIZE > 32)
      words[word + 1] = bits >> (32 - at);
  }
}

// The bits of a word that belong to window i.
FOLDED u32 window_mask(int i, int word) {
  int first = CLAMP(i * SIZE - 32 * word, 0, 32), end = CLAMP((i + SIZE) * SIZE - 32 * word, 0, 32);
  return (1ULL << end) - (1ULL << first);
}

#define FOR_EACH_WINDOW(i) _Pragma("unroll") for (int i = 0; i < EACH; i++)
#define FOR_EACH_WORD(w, i) _Pragma("unroll") for (int w = 0; w < WORDS; w++) if (window_mask(i, w))

SHARED void find_medians(Key (&medians)[EACH], const Row *rows) {
  u32 plane[WORDS], candidates[EACH][WORDS];
  int ranks[EACH]; // Of the median among the candidates.
  if (IS_FLOAT(T))
    read_plane(plane, rows, BITS);
  FOR_EACH_WINDOW(i) {
    int numbers = IS_FLOAT(T) ? 0 : SIZE * SIZE;
    FOR_EACH_WORD(w, i) {
      candidates[i][w] = window_mask(i, w);
      numbers += IS_FLOAT(T) ? __popc(plane[w] & candidates[i][w]) : 0;
    }
    ranks[i] = (numbers - 1) / 2, medians[i] = 0;
  }
#pragma unroll 1
  for (int bit = BITS - 1; bit >= 0; bit--) {
    read_plane(plane, rows, bit);
    FOR_EACH_WINDOW(i) {
      int rest = ranks[i];
      FOR_EACH_WORD(w, i) rest -= __popc(candidates[i][w] & ~plane[w]);
      int is_zero = rest >> 31;
      FOR_EACH_WORD(w, i) candidates[i][w] &= plane[w] ^ is_zero;
      ranks[i] = min((u32)ranks[i], (u32)rest);
      medians[i] = 2 * medians[i] + is_zero + 1;
    }
  }
}

KERNEL __launch_bounds__(THREADS) median_planes(Plane out, Plane in, int columns) {
  __shared__ Row rows[ROWS + SIZE - 1];
  int channels = in.shape.channels, channel = tile_column(columns) % channels;
  int left = tile_column(columns) / channels * 32, top = tile_row(columns) * ROWS;
  int x = left + threadIdx.x % 32, warp = threadIdx.x / 32;
#pragma unroll 4
  for (int y = warp; y < ROWS + SIZE - 1; y += WARPS)
    slice_row(rows[y], in, left, MIN(top + y, in.shape.height - 1), channel);
  __syncthreads();
#pragma unroll 1
  for (int y = warp * EACH; y < MIN(ROWS, out.shape.height - top); y += WARPS * EACH) {
    Key medians[EACH];
    find_medians(medians, rows + y);
    FOR_EACH_WINDOW(i) {
      if (x < out.shape.width && top + y + i < out.shape.height)
        ROW(T, out, top + y + i)[x * channels + channel] = sample_of(medians[i]);
    }
  }
}

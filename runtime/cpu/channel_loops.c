// Moving samples within a row: between interleaved channels and planes, and back to front.
#include "base/avx2.h"
#include "base/common.h"
#include "cpu/loops.h"
#include <string.h>

enum { VECTOR = 2 * LANE, FEW = 4 };

#define DEFINE_LOOPS(T)                                                                            \
  VECTORISED static void fill_##T(void *out, u64 bits, i64 samples) {                              \
    for (i64 i = 0; i < samples; i++)                                                              \
      ((T *)out)[i] = (T)bits;                                                                     \
  }                                                                                                \
  VECTORISED static void spread_##T(void *restrict out, const void *in, int channels,              \
                                    i64 pixels) {                                                  \
    for (i64 i = 0; i < pixels; i++)                                                               \
      for (int c = 0; c < channels; c++)                                                           \
        ((T *)out)[i * channels + c] = ((const T *)in)[i];                                         \
  }
DEFINE_LOOPS(u8)
DEFINE_LOOPS(u16)
DEFINE_LOOPS(u32)
DEFINE_LOOPS(u64)

SHARED void move_each(u8 *restrict out, int out_step, const u8 *in, int in_step, i64 pixels,
                      int size) {
#pragma GCC unroll 4
  for (i64 i = 0; i < pixels; i++)
    memcpy(out + i * out_step, in + i * in_step, size);
}

// Copies pixels of `size` bytes, which stand that many bytes apart.
VECTORISED static void move_pixels(u8 *out, int out_step, const u8 *in, int in_step, i64 pixels,
                                   int size) {
#define MOVE(bytes) size == (bytes) ? move_each(out, out_step, in, in_step, pixels, bytes)
  MOVE(1)
      : MOVE(2)
      : MOVE(3) : MOVE(4) : MOVE(6) : MOVE(8) : MOVE(12) : MOVE(16) : MOVE(size) : (void)0;
}

#ifdef AVX2
// Bytes are shuffled only within a lane, which is half a vector. So each half of n vectors holds n
// consecutive lanes of pixels with n channels, or a lane of each plane.
typedef struct Orders {
  u8 to_plane[FEW][LANE], from_plane[FEW][LANE], thirds[3][LANE];
} Orders;

static Orders orders[FEW + 1][sizeof(f64) + 1]; // By channels and the size of a sample.
static u8 backwards[LANE + 1][LANE];            // By the size of a pixel.

// A channel of three has other places in each of its three lanes, so they are blended into one,
// which is then sorted. Each lane of two or four channels is sorted, and then they are transposed.
static void list_orders(Orders *order, int channels, int size) {
  for (int c = 0; c < channels; c++)
    for (int i = 0; i < LANE; i++) {
      int part = LANE / channels, pixel = (channels == 3 ? i : i % part) / size;
      int from = ((pixel * channels + (channels == 3 ? c : i / part)) * size + i % size) % LANE;
      order->to_plane[c][i] = from, order->from_plane[c][from] = i;
      order->thirds[i / size % 3][i] = 0xFF;
    }
}

AT_LOAD(list_all_orders) {
  for (int channels = 2; channels <= FEW; channels++)
    for (int size = 1; size <= (int)sizeof(f64); size *= 2)
      list_orders(&orders[channels][size], channels, size);
  for (int size = 1; size <= LANE; size++)
    for (int i = 0; i < LANE / size * size; i++)
      backwards[size][i] = LANE - (i / size + 1) * size + i % size;
}

// The low or the high lane of each.
AVX2 SHARED __m256i two_lanes(__m256i a, bool high_of_a, __m256i b, bool high_of_b) {
  return high_of_a   ? high_of_b ? _mm256_permute2x128_si256(a, b, 0x31)
                                 : _mm256_permute2x128_si256(a, b, 0x21)
           : high_of_b ? _mm256_blend_epi32(a, b, 0xF0)
                     : _mm256_inserti128_si256(a, _mm256_castsi256_si128(b), 1);
}

AVX2 SHARED void transpose(__m256i *v, int count) {
  __m256i a = v[0], b = v[1];
  if (count == 4) {
    __m256i c = _mm256_unpackhi_epi32(a, b), d = _mm256_unpackhi_epi32(v[2], v[3]);
    a = _mm256_unpacklo_epi32(a, b), b = _mm256_unpacklo_epi32(v[2], v[3]);
    v[2] = _mm256_unpacklo_epi64(c, d), v[3] = _mm256_unpackhi_epi64(c, d);
  }
  v[0] = _mm256_unpacklo_epi64(a, b), v[1] = _mm256_unpackhi_epi64(a, b);
}

// takes[j][c] is on at the bytes of lane j that belong to channel c of three.
AVX2 SHARED void find_thirds(__m256i takes[3][3], int size) {
  UNROLLED for (int j = 0; j < 3; j++) {
    UNROLLED for (int c = 0; c < 3; c++) {
      takes[j][c] = in_both_lanes(orders[3][size].thirds[(c + 2 * j * (LANE / size)) % 3]);
    }
  }
}

AVX2 SHARED __m256i blend(const __m256i *v, __m256i takes_second, __m256i takes_third) {
  return _mm256_blendv_epi8(_mm256_blendv_epi8(v[0], v[1], takes_second), v[2], takes_third);
}

AVX2 SHARED void split_by(int size, void *const *planes, const u8 *in, i64 bytes, int channels) {
  __m256i order[FEW], takes[3][3], v[FEW];
  u8 *out[FEW];
  find_thirds(takes, size);
  UNROLLED for (int c = 0; c < channels; c++) {
    out[c] = planes[c], order[c] = in_both_lanes(orders[channels][size].to_plane[c]);
  }
  IN_BLOCKS(at, bytes, VECTOR, {
    const __m256i *vectors = (const void *)(in + at * channels);
    fetch_ahead(vectors, channels * VECTOR);
    UNROLLED for (int c = 0; c < channels; c++) {
      v[c] = two_lanes(load_vector(vectors + c / 2), c % 2,
                       load_vector(vectors + (channels + c) / 2), (channels + c) % 2);
      v[c] = channels == 3 ? v[c] : _mm256_shuffle_epi8(v[c], order[0]);
    }
    if (channels != 3)
      transpose(v, channels);
    UNROLLED for (int c = 0; c < channels; c++) {
      if (out[c])
        store_vector(out[c] + at, channels == 3 ? _mm256_shuffle_epi8(
                                                      blend(v, takes[1][c], takes[2][c]), order[c])
                                                : v[c]);
    }
  })
}

AVX2 SHARED void interleave_by(int size, u8 *out, const Part *planes, i64 bytes, int channels) {
  __m256i order[FEW], takes[3][3], v[FEW];
  const u8 *in[FEW];
  find_thirds(takes, size);
  UNROLLED for (int c = 0; c < channels; c++) {
    in[c] = planes[c].samples, order[c] = in_both_lanes(orders[channels][size].from_plane[c]);
  }
  IN_BLOCKS(at, bytes, VECTOR, {
    __m128i *lanes = (void *)(out + at * channels);
    fetch_ahead(lanes, channels * VECTOR);
    UNROLLED for (int c = 0; c < channels; c++) {
      v[c] = load_vector(in[c] + at);
      v[c] = channels == 3 ? _mm256_shuffle_epi8(v[c], order[c]) : v[c];
    }
    if (channels != 3)
      transpose(v, channels);
    __m256i mixed[FEW];
    UNROLLED for (int c = 0; c < channels; c++) {
      mixed[c] =
          channels == 3 ? blend(v, takes[c][1], takes[c][2]) : _mm256_shuffle_epi8(v[c], order[0]);
    }
    UNROLLED for (int i = 0; i < 2 * channels; i += 2) {
      store_vector(lanes + i, two_lanes(mixed[i % channels], i >= channels,
                                        mixed[(i + 1) % channels], i + 1 >= channels));
    }
  })
}

// function(..., channels) for 2 to 4 channels that fit the shuffles; false for others.
#define BY_VECTORS(function, size, pixels, channels, ...)                                          \
  ((pixels) * (size) < VECTOR       ? false                                                        \
   : (channels) == 2                ? (function(size, __VA_ARGS__, (pixels) * (size), 2), true)    \
   : (channels) == 3                ? (function(size, __VA_ARGS__, (pixels) * (size), 3), true)    \
   : (channels) == 4 && (size) <= 4 ? (function(size, __VA_ARGS__, (pixels) * (size), 4), true)    \
                                    : false)

AVX2 static bool split_vectors(int size, void *const *planes, const u8 *in, int channels,
                               i64 pixels) {
  return BY_VECTORS(split_by, size, pixels, channels, planes, in);
}

AVX2 static bool interleave_vectors(int size, u8 *out, const Part *planes, int channels,
                                    i64 pixels) {
  return BY_VECTORS(interleave_by, size, pixels, channels, out, planes);
}

// These two return how many pixels they did. A lane may end in part of a pixel, which the next
// mends.

// The next lane is loaded before this one is stored. Large images start alike in their pages, and
// an Intel processor holds up a load that meets an earlier store there.
AVX2 static i64 reorder_lanes(const Reordering *how, u8 *out, const u8 *in, i64 pixels) {
  i64 done = 0, from = how->from_size, to = how->to_size, step = how->pixels,
      last = pixels - how->reach;
  if (last < 0)
    return 0;
  __m128i order = load_lane(how->order), lane = load_lane(in);
#pragma GCC unroll 4
  for (; done + step <= last; done += step) {
    __m128i next = load_lane(in + (done + step) * from);
    store_lane(out + done * to, _mm_shuffle_epi8(lane, order));
    lane = next;
  }
  store_lane(out + done * to, _mm_shuffle_epi8(lane, order));
  return done + step;
}

AVX2 static i64 reverse_lanes(int size, u8 *restrict out, const u8 *in, i64 pixels) {
  if (size > LANE)
    return 0;
  __m128i order = load_lane(backwards[size]);
  i64 done = 0, step = LANE / size, last = pixels * size - LANE;
  if (step * size == LANE && last >= LANE) {
    IN_BLOCKS(at, pixels * size, VECTOR, {
      __m256i lanes = _mm256_permute4x64_epi64(load_vector(in + last - LANE - at), 0x4E);
      store_vector(out + at, _mm256_shuffle_epi8(lanes, in_both_lanes(backwards[size])));
    })
    return pixels;
  }
#pragma GCC unroll 4
  for (; done * size <= last; done += step)
    store_lane(out + done * size, _mm_shuffle_epi8(load_lane(in + last - done * size), order));
  return done;
}
#endif

void fill_samples(int size, void *out, u64 bits, i64 samples) {
  FOR_SIZE(fill, size)(out, bits, samples);
}

void spread_channel(int size, void *out, const void *in, int channels, i64 pixels) {
  const Part planes[FEW] = {{in, 1}, {in, 1}, {in, 1}, {in, 1}};
  if (channels <= FEW)
    join_channels(size, out, planes, channels, pixels);
  else
    FOR_SIZE(spread, size)(out, in, channels, pixels);
}

void list_spread_bytes(u64 table[256], int channels) {
  table[0] = 0;
  for (int i = 1; i < 256; i++)
    table[i] = table[i / 2] << channels | (i % 2 ? (1 << channels) - 1 : 0);
}

// All but the last few store a whole word, and the next mends what that spoils.
void spread_packed(const u64 table[256], u8 *restrict out, const u8 *in, int channels, i64 pixels) {
  i64 bytes = CEIL_DIV(pixels * channels, 8), at = 0;
#pragma GCC unroll 4
  for (; at + (i64)sizeof *table <= bytes; at += channels)
    memcpy(out + at, &table[*in++], sizeof *table);
  for (; at < bytes; in++)
    for (int c = 0; c < channels && at < bytes; c++)
      out[at++] = table[*in] >> 8 * c;
}

void split_channels(int size, void *const *planes, const void *in, int channels, i64 pixels) {
  if (IF_AVX2(split_vectors(size, planes, in, channels, pixels)))
    return;
  for (i64 c = 0; c < channels; c++)
    if (planes[c])
      move_pixels(planes[c], size, (const u8 *)in + c * size, channels * size, pixels, size);
}

void join_channels(int size, void *out, const Part *parts, int count, i64 pixels) {
  int channels = 0;
  for (int i = 0; i < count; i++)
    channels += parts[i].channels;
  if (channels == count && IF_AVX2(interleave_vectors(size, out, parts, channels, pixels)))
    return;
  for (int i = 0, done = 0; i < count; done += parts[i++].channels * size)
    move_pixels((u8 *)out + done, channels * size, parts[i].samples, parts[i].channels * size,
                pixels, parts[i].channels * size);
}

bool reordering_make(Reordering *how, int size, int from_channels, const int *picks, int channels) {
  int from = size * from_channels, to = size * channels;
  if (MAX(from, to) > LANE)
    return false;
  *how = (Reordering){from, to, LANE / MAX(from, to), CEIL_DIV(LANE, MIN(from, to)), {0}};
  for (int i = 0; i < how->pixels * to; i++)
    how->order[i] = i / to * from + picks[i % to / size] * size + i % size;
  return true;
}

void reorder_channels(const Reordering *how, void *restrict out, const void *in, i64 pixels) {
  for (i64 x = IF_AVX2(reorder_lanes(how, out, in, pixels)); x < pixels; x++)
    for (int i = 0; i < how->to_size; i++)
      ((u8 *)out)[x * how->to_size + i] = ((const u8 *)in)[x * how->from_size + how->order[i]];
}

void reverse_pixels(int size, void *out, const void *in, i64 pixels) {
  i64 done = IF_AVX2(reverse_lanes(size, out, in, pixels));
  if (done < pixels)
    move_pixels((u8 *)out + done * size, size, (const u8 *)in + (pixels - done - 1) * size, -size,
                pixels - done, size);
}

VECTORISED void copy_bytes(void *out, const void *in, i64 bytes) {
  enum { BLOCK = 32 };
  if (bytes >= BLOCK) {
    move_each(out, BLOCK, in, BLOCK, (bytes - 1) / BLOCK, BLOCK);
    memcpy((u8 *)out + bytes - BLOCK, (const u8 *)in + bytes - BLOCK, BLOCK);
  } else if (bytes) {
    memcpy(out, in, bytes);
  }
}

// Casts between f32 and u8 or u16, alone or in one loop with a basic operation or a blend.
#include "base/avx2.h"
#include "cpu/loops.h"

enum {
  MIX_add = FORMULA_add,
  MIX_subtract = FORMULA_subtract,
  MIX_multiply = FORMULA_multiply,
  MIX_divide = FORMULA_divide,
  MIX_blend,
  MIX_cast
};

#define BLEND(X, ...) X(blend, (a * weights[0]) + (b * weights[1]), __VA_ARGS__)
#define OPERATORS(X, ...)                                                                          \
  X(add, a + b, __VA_ARGS__)                                                                       \
  X(subtract, a - b, __VA_ARGS__)                                                                  \
  X(multiply, a *b, __VA_ARGS__) X(divide, a / b, __VA_ARGS__) BLEND(X, __VA_ARGS__)

// clang-format off
#define MIXES_OF(X, T) \
  OPERATORS(X, T, T, T)   OPERATORS(X, T, f32, T)   OPERATORS(X, f32, T, T)   OPERATORS(X, f32, f32, T) \
  OPERATORS(X, T, T, f32) OPERATORS(X, T, f32, f32) OPERATORS(X, f32, T, f32)
#define MIXES(X) MIXES_OF(X, u8) MIXES_OF(X, u16) BLEND(X, f32, f32, f32)
#define CASTS(X) X(cast, a, u8, u8, f32) X(cast, a, f32, f32, u8) X(cast, a, u16, u16, f32) X(cast, a, f32, f32, u16)
// clang-format on

#ifdef AVX2
enum { LANES = 8, VECTORS = 4, BLOCK = LANES * VECTORS };

AVX2 SHARED __m256 load_floats(const void *from, int size) {
  return size == 1   ? _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64(from)))
         : size == 2 ? _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(load_lane(from)))
                     : _mm256_loadu_ps(from);
}

// NaN passes the minimum and converts to the least integer, which the packing makes 0.
AVX2 SHARED void store_floats(u8 *to, const __m256 *floats, int size) {
  __m256i v[VECTORS];
  UNROLLED for (int i = 0; i < VECTORS; i++) {
    __m256 capped = _mm256_min_ps(_mm256_set1_ps(size == 1 ? 255 : 65535), floats[i]);
    v[i] = size == 4 ? (__m256i)floats[i] : _mm256_cvtps_epi32(capped);
  }
  if (size == 1) {
    v[0] = _mm256_packus_epi16(_mm256_packs_epi32(v[0], v[1]), _mm256_packs_epi32(v[2], v[3]));
    v[0] = _mm256_permutevar8x32_epi32(v[0], _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  } else if (size == 2) {
    v[0] = _mm256_permute4x64_epi64(_mm256_packus_epi32(v[0], v[1]), 0xD8);
    v[1] = _mm256_permute4x64_epi64(_mm256_packus_epi32(v[2], v[3]), 0xD8);
  }
  UNROLLED for (int i = 0; i < size; i++) store_vector(to + i * sizeof *v, v[i]);
}

// A sum or a difference of integers needs no float at all.
AVX2 SHARED void saturate(u8 *to, const u8 *as, const u8 *bs, int size, bool adds) {
  UNROLLED for (int i = 0; i < size * BLOCK; i += BLOCK) {
    __m256i a = load_vector(as + i), b = load_vector(bs + i);
    store_vector(to + i, size == 1 ? adds ? _mm256_adds_epu8(a, b) : _mm256_subs_epu8(a, b)
                         : adds ? _mm256_adds_epu16(a, b)
                                   : _mm256_subs_epu16(a, b));
  }
}

#define DEFINE_LOOP(name, expression, A, B, R)                                                     \
  AVX2 static void name##_##A##_##B##_##R(void *restrict out, const void *first,                   \
                                          const void *second, const void *third, i64 samples) {    \
    __attribute__((unused)) const f32 *weights = third;                                            \
    const A *as = first;                                                                           \
    const B *bs = MIX_##name == MIX_cast ? first : second;                                         \
    const bool whole = !IS_FLOAT(A) && !IS_FLOAT(B) && !IS_FLOAT(R), adds = MIX_##name == MIX_add; \
    if (samples < BLOCK)                                                                           \
      for (i64 i = 0; i < samples; i++) {                                                          \
        __attribute__((unused)) f32 a = as[i], b = bs[i], result = expression;                     \
        ((R *)out)[i] = CAST(R, f32, result);                                                      \
      }                                                                                            \
    else if (whole && (adds || MIX_##name == MIX_subtract))                                        \
      IN_BLOCKS(at, samples, BLOCK,                                                                \
                saturate((u8 *)((R *)out + at), (const u8 *)(as + at), (const u8 *)(bs + at),      \
                         sizeof(R), adds))                                                         \
    else                                                                                           \
      IN_BLOCKS(at, samples, BLOCK, {                                                              \
        __m256 results[VECTORS];                                                                   \
        UNROLLED for (i64 i = 0; i < VECTORS; i++) {                                               \
          __attribute__((unused)) __m256 a = load_floats(as + at + i * LANES, sizeof(A)),          \
                                         b = load_floats(bs + at + i * LANES, sizeof(B));          \
          results[i] = expression;                                                                 \
        }                                                                                          \
        store_floats((u8 *)((R *)out + at), results, sizeof(R));                                   \
      })                                                                                           \
  }
MIXES(DEFINE_LOOP)
CASTS(DEFINE_LOOP)

#define LIST_MIX(name, expression, A, B, R)                                                        \
  [MIX_##name][TYPE_##A][TYPE_##B][TYPE_##R] = name##_##A##_##B##_##R,
#define LIST_CAST(name, expression, A, B, R) [TYPE_##R][TYPE_##A] = name##_##A##_##B##_##R,
static const Loop mixes[MIX_cast][TYPE_COUNT][TYPE_COUNT][TYPE_COUNT] = {MIXES(LIST_MIX)};
static const Loop casts[TYPE_COUNT][TYPE_COUNT] = {CASTS(LIST_CAST)};
#endif

Loop mixed_loop(Formula formula, Type a, Type b, Type result) {
  return formula <= FORMULA_divide ? IF_AVX2(mixes[formula][a][b][result]) : NULL;
}

Loop blend_loop(Type a, Type b, Type result) { return IF_AVX2(mixes[MIX_blend][a][b][result]); }

Loop mixed_cast_loop(Type to, Type from) { return IF_AVX2(casts[to][from]); }

// Comparisons that write their bits packed.
#include "base/avx2.h"
#include "base/common.h"
#include "cpu/loops.h"

#define COMPARISONS(X)                                                                             \
  NUMBER_TYPES(X, eq, 2, a == b)                                                                   \
  NUMBER_TYPES(X, lt, 2, a < b)                                                                    \
  NUMBER_TYPES(X, le, 2, a <= b) NUMBER_TYPES(X, within, 3, (b <= a) & (a <= c))

#ifdef AVX2
// A bit for each of the 32 samples in `size` vectors, which are all ones or all zeros.
AVX2 SHARED u32 packed(const __m256i *v, int size) {
  if (size == 1)
    return _mm256_movemask_epi8(v[0]);
  if (size == 2)
    return _mm256_movemask_epi8(_mm256_permute4x64_epi64(_mm256_packs_epi16(v[0], v[1]), 0xD8));
  u32 word = 0;
  UNROLLED for (int i = 0; i < size; i++) {
    u32 bits = size == 4 ? _mm256_movemask_ps((__m256)v[i]) : _mm256_movemask_pd((__m256d)v[i]);
    word |= bits << i * PACKED_AT_ONCE / size;
  }
  return word;
}

#define DEFINE_LOOP(T, name, operands, expression)                                                 \
  AVX2 SHARED u32 name##_word_##T(const T *as, const T *bs, const T *cs, i64 at) {                 \
    typedef T Vector __attribute__((vector_size(sizeof(__m256i))));                                \
    __m256i on[sizeof(T)];                                                                         \
    UNROLLED for (int i = 0; i < (int)sizeof(T); i++, at += sizeof(Vector) / sizeof(T)) {          \
      __attribute__((unused)) Vector a = (Vector)load_vector(as + at),                             \
                                     b = (operands) > 1 ? (Vector)load_vector(bs + at) : a,        \
                                     c = (operands) > 2 ? (Vector)load_vector(cs + at) : a;        \
      on[i] = (__m256i)(expression);                                                               \
    }                                                                                              \
    return packed(on, sizeof(T));                                                                  \
  }                                                                                                \
  AVX2 static void name##_##T(void *restrict out, const void *a, const void *b, const void *c,     \
                              i64 samples) {                                                       \
    i64 words = samples / PACKED_AT_ONCE, rest = samples % PACKED_AT_ONCE;                         \
    _Pragma("GCC unroll 2") for (i64 i = 0; i < words; i++) {                                      \
      u32 word = name##_word_##T(a, b, c, i * PACKED_AT_ONCE);                                     \
      memcpy((u8 *)out + i * sizeof word, &word, sizeof word);                                     \
    }                                                                                              \
    u32 last =                                                                                     \
        rest ? name##_word_##T(a, b, c, samples - PACKED_AT_ONCE) >> (PACKED_AT_ONCE - rest) : 0;  \
    for (i64 i = words * (i64)sizeof last; i < CEIL_DIV(samples, 8); i++, last >>= 8)              \
      ((u8 *)out)[i] = last;                                                                       \
  }
COMPARISONS(DEFINE_LOOP)
NUMBER_TYPES(DEFINE_LOOP, is_on, 1, IS_ON(a))

#define LIST_COMPARISON(T, name, ...) [FORMULA_##name][TYPE_##T] = name##_##T,
#define LIST_CAST(T, name) [TYPE_##T] = name##_##T,
static const Loop comparisons[FORMULA_COUNT][TYPE_COUNT] = {COMPARISONS(LIST_COMPARISON)};
static const Loop casts[TYPE_COUNT] = {NUMBER_TYPES(LIST_CAST, is_on)};
#endif

Loop packing_loop(const Instruction *at, Type operands) {
  return IF_AVX2(at->opcode == OP_CAST ? casts[operands] : comparisons[at->index][operands]);
}

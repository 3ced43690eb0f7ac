// Halving both sides, the commonest resize, without weights.
#include "base/common.h"
#include "ops/geometry/resize.h"
#include <string.h>

// What the weights of a half give, to the bit: for integers, the sum's quarter with ties to even.
#define QUARTER(sum) (((sum) + 1 + ((sum) >> 2 & 1)) >> 2)
#define HALVES(a, b) fma((__typeof__(a))0.5, b, (__typeof__(a))0.5 * (a))
#define INTEGER_MEAN(a, b, c, d) QUARTER((Sum)((Sum)(a) + (b) + (c) + (d)))
#define FLOAT_MEAN(a, b, c, d) HALVES(HALVES(a, b), HALVES(c, d))

enum { CHUNK = 128 }; // Pixels.

#define SUM_OF(T)                                                                                  \
  __typeof__(_Generic((T)0, u8 : (i16)0, i8 : (i16)0, u16 : 0, i16 : 0, default : 0LL))
#define DEFINE_HALVE(T, MEAN)                                                                      \
  SHARED T mean_##T(const T *upper, const T *lower, i64 left, i64 channels) {                      \
    typedef SUM_OF(T) Sum __attribute__((unused));                                                 \
    return MEAN(upper[left], lower[left], upper[left + channels], lower[left + channels]);         \
  }                                                                                                \
  /* Groups of six samples do not vectorise, so this takes every pixel's mean and keeps half. */   \
  SHARED void halve_threes_##T(T *restrict out, const T *upper, const T *lower, i64 count) {       \
    T means[6 * CHUNK];                                                                            \
    for (i64 first = 0; first < count; first += CHUNK) {                                           \
      i64 pixels = MIN(count - first, CHUNK);                                                      \
      for (i64 i = 0; i < 6 * pixels - 3; i++)                                                     \
        means[i] = mean_##T(upper, lower, 6 * first + i, 3);                                       \
      for (i64 x = 0; x < pixels; x++)                                                             \
        memcpy(out + 3 * (first + x), means + 6 * x, 3 * sizeof(T));                               \
    }                                                                                              \
  }                                                                                                \
  SHARED void halve_pixels_##T(T *restrict out, const T *upper, const T *lower, i64 count,         \
                               i64 channels) {                                                     \
    if (channels == 3)                                                                             \
      return halve_threes_##T(out, upper, lower, count);                                           \
    for (i64 x = 0; x < count; x++)                                                                \
      INDEPENDENT for (i64 c = 0; c < channels; c++) out[x * channels + c] =                       \
          mean_##T(upper, lower, 2 * x * channels + c, channels);                                  \
  }                                                                                                \
  VECTORISED static void halve_##T(void *out, const void *upper, const void *lower, int count,     \
                                   int channels) {                                                 \
    WITH_FEW(halve_pixels_##T, channels, out, upper, lower, count);                                \
  }
INTEGER_TYPES(DEFINE_HALVE, INTEGER_MEAN)
FLOAT_TYPES(DEFINE_HALVE, FLOAT_MEAN)

void halve(Type type, void *out, const void *upper, const void *lower, int count, int channels) {
#define LIST_HALVE(T, ...) [TYPE_##T] = halve_##T,
  static __typeof__(&halve_u8) const loops[] = {NUMBER_TYPES(LIST_HALVE, )};
  loops[type](out, upper, lower, count, channels);
}

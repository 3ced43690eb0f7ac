#include "base/common.h"
#include "ops/geometry/resize.h"

// What the weights of a half give, to the bit: for integers, the sum's quarter with ties to even.
#define QUARTER(sum) (((sum) + 1 + ((sum) >> 2 & 1)) >> 2)
#define HALVES(a, b) fma((__typeof__(a))0.5, b, (__typeof__(a))0.5 * (a))
#define INTEGER_MEAN(a, b, c, d) QUARTER((Sum)((Sum)(a) + (b) + (c) + (d)))
#define FLOAT_MEAN(a, b, c, d) HALVES(HALVES(a, b), HALVES(c, d))

#define DEFINE_HALVE(T, MEAN)                                                                      \
  SHARED void halve_pixels_##T(T *restrict out, const T *upper, const T *lower, i64 count,         \
                               i64 channels) {                                                     \
    typedef __typeof__(_Generic((T)0, u8                                                           \
                                : (i16)0, i8                                                       \
                                : (i16)0, u16 : 0, i16 : 0, default : 0LL)) Sum                    \
        __attribute__((unused));                                                                   \
    for (i64 x = 0; x < count; x++)                                                                \
      INDEPENDENT for (i64 c = 0; c < channels; c++) {                                             \
        i64 left = 2 * x * channels + c, right = left + channels;                                  \
        out[x * channels + c] = MEAN(upper[left], lower[left], upper[right], lower[right]);        \
      }                                                                                            \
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

// The four basic operations in f32, with the casts from and to u8 or u16 in the same loop.
#include "base/common.h"
#include "cpu/loops.h"

#define OPERATORS(X, ...)                                                                          \
  X(add, +, __VA_ARGS__)                                                                           \
  X(subtract, -, __VA_ARGS__) X(multiply, *, __VA_ARGS__) X(divide, /, __VA_ARGS__)

// clang-format off
#define MIXES_OF(X, T) \
  OPERATORS(X, T, T, T)   OPERATORS(X, T, f32, T)   OPERATORS(X, f32, T, T)   OPERATORS(X, f32, f32, T) \
  OPERATORS(X, T, T, f32) OPERATORS(X, T, f32, f32) OPERATORS(X, f32, T, f32)
// clang-format on
#define MIXES(X) MIXES_OF(X, u8) MIXES_OF(X, u16)

// A sum or a difference of integers needs no float at all.
#define DEFINE_LOOP(name, operator, A, B, R)                                                       \
  VECTORISED static void name##_##A##_##B##_##R(void *restrict out, const void *as,                \
                                                const void *bs, const void *cs, i64 samples) {     \
    (void)cs;                                                                                      \
    const bool whole = !IS_FLOAT(A) && !IS_FLOAT(B) && !IS_FLOAT(R);                               \
    for (i64 i = 0; i < samples; i++) {                                                            \
      A a = ((const A *)as)[i], room = (A)HIGHEST(R) - a;                                          \
      B b = ((const B *)bs)[i];                                                                    \
      f32 result = (f32)a operator(f32) b;                                                         \
      ((R *)out)[i] = whole && FORMULA_##name == FORMULA_add        ? (R)(a + MIN(b, room))        \
                      : whole && FORMULA_##name == FORMULA_subtract ? (R)(MAX(a, b) - b)           \
                                                                    : CAST(R, f32, result);        \
    }                                                                                              \
  }
MIXES(DEFINE_LOOP)

Loop mixed_loop(Formula formula, Type a, Type b, Type result) {
#define LIST_LOOP(name, operator, A, B, R)                                                         \
  [FORMULA_##name][TYPE_##A][TYPE_##B][TYPE_##R] = name##_##A##_##B##_##R,
  static const Loop loops[FORMULA_divide + 1][TYPE_COUNT][TYPE_COUNT][TYPE_COUNT] = {
      MIXES(LIST_LOOP)};
  return formula <= FORMULA_divide ? loops[formula][a][b][result] : NULL;
}

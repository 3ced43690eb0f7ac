#include "base/common.h"
#include "cpu/loops.h"

#define DEFINE_LOOP(type, name, operands, R, expression)                                           \
  VECTORISED static void name##_loop_##type(void *restrict out, const void *as, const void *bs,    \
                                            const void *cs, i64 samples) {                         \
    typedef type T;                                                                                \
    typedef UNSIGNED(T) U __attribute__((unused));                                                 \
    for (i64 i = 0; i < samples; i++) {                                                            \
      __attribute__((unused)) T a = ((const T *)as)[i],                                            \
                                b = (operands) > 1 ? ((const T *)bs)[i] : 0,                       \
                                c = (operands) > 2 ? ((const T *)cs)[i] : 0;                       \
      ((R *)out)[i] = (R)(expression);                                                             \
    }                                                                                              \
  }
#define LIST_LOOP(type, name) [TYPE_##type] = name##_loop_##type,

#define DEFINE_FORMULA(name, operands, TYPES, R, expression)                                       \
  TYPES(DEFINE_LOOP, name, operands, R, expression)
FORMULAS(DEFINE_FORMULA)

Loop formula_loop(Formula formula, Type operands) {
#define LIST_FORMULA(name, count, TYPES, ...) {TYPES(LIST_LOOP, name)},
  static const Loop loops[FORMULA_COUNT][TYPE_COUNT] = {FORMULAS(LIST_FORMULA)};
  return loops[formula][operands == TYPE_bit ? TYPE_u8 : operands];
}

// A list of types cannot expand inside itself, so the targets are spelled out.
#define TARGETS(X) X(u8) X(i8) X(u16) X(i16) X(u32) X(i32) X(f32) X(f64)
#define DEFINE_CASTS(R) NUMBER_TYPES(DEFINE_LOOP, to_##R, 1, R, CAST(R, T, a))
TARGETS(DEFINE_CASTS)
NUMBER_TYPES(DEFINE_LOOP, to_bit, 1, bit, IS_ON(a))

Loop cast_loop(Type to, Type from) {
#define LIST_CASTS(R) [TYPE_##R] = {NUMBER_TYPES(LIST_LOOP, to_##R)},
  static const Loop loops[TYPE_COUNT][TYPE_COUNT] = {LIST_CASTS(bit) TARGETS(LIST_CASTS)};
  return loops[to][from == TYPE_bit ? TYPE_u8 : from];
}

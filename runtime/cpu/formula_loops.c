#include "base/common.h"
#include "cpu/loops.h"
#include <string.h>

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
EXACT_FORMULAS(DEFINE_FORMULA)

// glibc has vector versions of these, but declares them only under -ffast-math.
#if defined(__x86_64__) && !defined(__clang__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#define HAS_VECTORS(name)                                                                          \
  __attribute__((simd("notinbranch"))) extern __typeof__(name)(name);                              \
  __attribute__((simd("notinbranch"))) extern __typeof__(name##f) name##f
HAS_VECTORS(pow);
HAS_VECTORS(exp);
HAS_VECTORS(log);
HAS_VECTORS(sin);
HAS_VECTORS(cos);
HAS_VECTORS(atan2);
#endif

// A vector version may round otherwise than the plain one, so the last samples of a chunk are
// made up to a whole vector.
static void in_whole_vectors(Loop loop, int size, u8 *out, const u8 *a, const u8 *b, i64 samples) {
  enum { LONGEST = 16 };
  i64 whole = samples / LONGEST * LONGEST, done = whole * size, rest = (samples - whole) * size;
  loop(out, a, b, NULL, whole);
  if (rest) {
    f64 last[3][LONGEST] = {0};
    memcpy(last[1], a + done, rest);
    memcpy(last[2], b + done, rest);
    loop(last[0], last[1], last[2], NULL, LONGEST);
    memcpy(out + done, last[0], rest);
  }
}

#define DEFINE_PADDED_LOOP(T, name, operands, R, expression)                                       \
  DEFINE_LOOP(T, whole_##name, operands, R, expression)                                            \
  static void name##_loop_##T(void *restrict out, const void *a, const void *b, const void *c,     \
                              i64 samples) {                                                       \
    (void)c;                                                                                       \
    in_whole_vectors(whole_##name##_loop_##T, sizeof(T), out, a, (operands) > 1 ? b : a, samples); \
  }
#define DEFINE_PADDED_FORMULA(name, operands, TYPES, R, expression)                                \
  TYPES(DEFINE_PADDED_LOOP, name, operands, R, expression)
LIBRARY_FORMULAS(DEFINE_PADDED_FORMULA)

Loop formula_loop(Formula formula, Type operands) {
#define LIST_FORMULA(name, count, TYPES, ...) {TYPES(LIST_LOOP, name)},
  static const Loop loops[FORMULA_COUNT][TYPE_COUNT] = {FORMULAS(LIST_FORMULA)};
  Loop function = operands == TYPE_f32 ? function_loop(formula) : NULL;
  return function ? function : loops[formula][operands == TYPE_bit ? TYPE_u8 : operands];
}

// A list of types cannot expand inside itself, so the targets are spelled out.
#define TARGETS(X) X(u8) X(i8) X(u16) X(i16) X(u32) X(i32) X(f32) X(f64)
#define DEFINE_CASTS(R) NUMBER_TYPES(DEFINE_LOOP, to_##R, 1, R, CAST(R, T, a))
TARGETS(DEFINE_CASTS)
NUMBER_TYPES(DEFINE_LOOP, to_bit, 1, bit, IS_ON(a))

Loop cast_loop(Type to, Type from) {
#define LIST_CASTS(R) [TYPE_##R] = {NUMBER_TYPES(LIST_LOOP, to_##R)},
  static const Loop loops[TYPE_COUNT][TYPE_COUNT] = {LIST_CASTS(bit) TARGETS(LIST_CASTS)};
  from = from == TYPE_bit ? TYPE_u8 : from;
  Loop mixed = mixed_cast_loop(to, from);
  return mixed ? mixed : loops[to][from];
}

// Processors have no shift of bytes, but a whole word can be shifted and then masked.
#define DEFINE_SHIFT(T, name, operator)                                                            \
  VECTORISED static void uniform_##name##_##T(void *restrict out, const void *as, const void *bs,  \
                                              const void *cs, i64 samples) {                       \
    (void)cs;                                                                                      \
    u32 count = *(const T *)bs, kept = count < 8 * sizeof(T) ? (T)((T)-1 operator count) : 0;      \
    u32 mask = kept * (u32)(ALL_BITS(u32) / ALL_BITS(T)), word;                                    \
    i64 words = samples * (i64)sizeof(T) / 4;                                                      \
    count %= 32;                                                                                   \
    for (i64 i = 0; i < words; i++) {                                                              \
      memcpy(&word, (const u8 *)as + 4 * i, 4);                                                    \
      word = word operator count & mask;                                                           \
      memcpy((u8 *)out + 4 * i, &word, 4);                                                         \
    }                                                                                              \
    for (i64 i = words * 4 / (i64)sizeof(T); i < samples; i++)                                     \
      ((T *)out)[i] = (u32)((const T *)as)[i] operator count & kept;                               \
  }
#define DEFINE_SHIFTS(T) DEFINE_SHIFT(T, lshift, <<) DEFINE_SHIFT(T, rshift, >>)
DEFINE_SHIFTS(u8)
DEFINE_SHIFTS(u16)

Loop uniform_shift_loop(Formula formula, Type type) {
  int size = type_size(type);
  return size > 2                    ? NULL
         : formula == FORMULA_lshift ? size == 1 ? uniform_lshift_u8 : uniform_lshift_u16
         : formula == FORMULA_rshift ? size == 1 ? uniform_rshift_u8 : uniform_rshift_u16
                                     : NULL;
}

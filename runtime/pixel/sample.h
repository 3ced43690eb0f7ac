// The nine sample types. This header is both C and CUDA: NVRTC offers no standard headers.
#pragma once

#ifdef __CUDACC__
#define SHARED __device__ __forceinline__
#define FOLDED __device__ constexpr
#define UNROLLED _Pragma("unroll")
#else
#include <stdbool.h>
#include <tgmath.h>
#undef I // <tgmath.h> brings the imaginary unit along.
#define SHARED static inline __attribute__((always_inline))
#define FOLDED SHARED // In CUDA, also usable in constant expressions.
#define UNROLLED _Pragma("GCC unroll 64")
#endif

typedef unsigned char bit; // 0 or 1; a byte and not a bool, so that loops over it vectorise.
typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;
typedef float f32;
typedef double f64;

// Each list calls X(type, ...) for its types.
#define INTEGER_TYPES(X, ...)                                                                      \
  X(u8, __VA_ARGS__)                                                                               \
  X(i8, __VA_ARGS__) X(u16, __VA_ARGS__) X(i16, __VA_ARGS__) X(u32, __VA_ARGS__) X(i32, __VA_ARGS__)
#define FLOAT_TYPES(X, ...) X(f32, __VA_ARGS__) X(f64, __VA_ARGS__)
#define NUMBER_TYPES(X, ...) INTEGER_TYPES(X, __VA_ARGS__) FLOAT_TYPES(X, __VA_ARGS__)
#define ALL_TYPES(X, ...) X(bit, __VA_ARGS__) NUMBER_TYPES(X, __VA_ARGS__)

#define TYPE_CONSTANT(T, ...) TYPE_##T,
typedef enum Type { ALL_TYPES(TYPE_CONSTANT, ) TYPE_COUNT } Type;

// Properties of a C type T from NUMBER_TYPES. LOWEST and HIGHEST are for integers.
#define IS_FLOAT(T) ((T)0.5 != 0)
#define IS_SIGNED(T) ((f64)(T)-1 < 0)
#define ALL_BITS(T) (~0ULL >> (64 - 8 * sizeof(T)))
#define HIGHEST(T) ((i64)(ALL_BITS(T) >> IS_SIGNED(T)))
#define LOWEST(T) (IS_SIGNED(T) ? -HIGHEST(T) - 1 : 0)

#define MIN(a, b) ((b) < (a) ? (b) : (a))
#define MAX(a, b) ((b) > (a) ? (b) : (a))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define ROUND_UP(a, b) (CEIL_DIV(a, b) * (b))

// BITS_OF(sample) is its bit pattern as an unsigned integer; FROM_BITS(T, bits) is the way back.
// UNSIGNED(T) is the unsigned twin of a signed integer type, and any other type itself.
#ifdef __CUDACC__
template <class T>
SHARED u32 BITS_OF(T value) {
  return (u32)value & (u32)ALL_BITS(T);
}
SHARED u32 BITS_OF(f32 value) { return __float_as_uint(value); }
SHARED u64 BITS_OF(f64 value) { return __double_as_longlong(value); }
SHARED f32 f32_from_bits(u32 bits) { return __uint_as_float(bits); }
SHARED f64 f64_from_bits(u64 bits) { return __longlong_as_double(bits); }
SHARED int count_bits(u32 bits) { return __popc(bits); }
template <class T>
T unsigned_of(T);
u8 unsigned_of(i8);
u16 unsigned_of(i16);
u32 unsigned_of(i32);
#define UNSIGNED(T) decltype(unsigned_of(T()))
#else
typedef union {
  f32 value;
  u32 bits;
} F32Bits;
typedef union {
  f64 value;
  u64 bits;
} F64Bits;
SHARED u32 bits_of_f32(f32 value) { return (F32Bits){.value = value}.bits; }
SHARED u64 bits_of_f64(f64 value) { return (F64Bits){.value = value}.bits; }
SHARED f32 f32_from_bits(u32 bits) { return (F32Bits){.bits = bits}.value; }
SHARED f64 f64_from_bits(u64 bits) { return (F64Bits){.bits = bits}.value; }
// clang-format off
#define BITS_OF(v) _Generic((v), f32: bits_of_f32(v), f64: bits_of_f64(v), \
    u8: (u8)(v), i8: (u8)(v), u16: (u16)(v), i16: (u16)(v), default: (u32)(v))
#define UNSIGNED(T) __typeof__(_Generic((T)0, i8: (u8)0, i16: (u16)0, i32: (u32)0, default: (T)0))
// clang-format on
// Without the population count instruction, which does not vectorise before AVX-512 VPOPCNTDQ.
SHARED int count_bits(u32 bits) {
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return (int)(((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24);
}
#endif
#define FROM_BITS(T, bits)                                                                         \
  (!IS_FLOAT(T) ? (T)(bits) : sizeof(T) == 4 ? (T)f32_from_bits(bits) : (T)f64_from_bits(bits))

FOLDED int type_bits(Type type) {
  return type == TYPE_bit   ? 1
         : type <= TYPE_i8  ? 8
         : type <= TYPE_i16 ? 16
         : type == TYPE_f64 ? 64
                            : 32;
}
// The bytes of a sample on its own, where a bit takes one.
FOLDED int type_size(Type type) { return CEIL_DIV(type_bits(type), 8); }
FOLDED bool type_is_float(Type type) { return type >= TYPE_f32; }
FOLDED bool type_is_signed(Type type) {
  return type == TYPE_i8 || type == TYPE_i16 || type >= TYPE_i32;
}
FOLDED Type type_unsigned(Type type) {
  return type_is_signed(type) && !type_is_float(type) ? (Type)(type - 1) : type;
}

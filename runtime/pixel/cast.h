// Conversions between sample types: ties to even, clamped, NaN to 0. Both C and CUDA.
#pragma once
#include "pixel/sample.h"

// The mask rule, which is also the cast to `bit`.
#define IS_ON(a) (((a) != 0) & ((a) == (a)))

// Adding 1.5 * 2^(mantissa bits) leaves the rounded integer in the low bits.
#define ROUNDER 0x1.8p23F
#define ROUNDER_F64 0x1.8p52

// A GPU takes one instruction for the types of up to 16 bits, which these bounds are those of.
SHARED u32 round_clamped_f32(f32 a, i32 low, i32 high) {
#ifdef __CUDACC__
  u32 whole;
  if (high == 255)
    asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(whole) : "f"(a));
  else if (high == 127)
    asm("cvt.rni.sat.s8.f32 %0, %1;" : "=r"(whole) : "f"(a));
  else if (high == 65535)
    asm("cvt.rni.sat.u16.f32 %0, %1;" : "=r"(whole) : "f"(a));
  else
    asm("cvt.rni.sat.s16.f32 %0, %1;" : "=r"(whole) : "f"(a));
  return whole;
#else
  i32 bits = (i32)BITS_OF(a + ROUNDER), least = 0x4B400000 + low, most = 0x4B400000 + high;
  bits = MAX(bits, least);
  bits = MIN(bits, most);
  return bits & -(a == a);
#endif
}

SHARED u32 round_clamped_f64(f64 a, f64 low, f64 high) {
  a = low == 0 || a == a ? a : 0;
  a = a > low ? a : low;
  return (u32)BITS_OF((a < high ? a : high) + ROUNDER_F64);
}

// The way back, for an integer of up to 16 bits.
SHARED f32 small_to_f32(i32 a) {
#ifdef __CUDACC__
  return f32_from_bits(0x4B400000 + a) - ROUNDER;
#else
  return (f32)a;
#endif
}

#define CLAMP_INTEGER(R, T, a)                                                                     \
  CLAMP(a, (T)MAX(LOWEST(T), LOWEST(R)), (T)MIN(HIGHEST(T), HIGHEST(R)))

// `a`, of type T, as an R from NUMBER_TYPES.
#define CAST(R, T, a)                                                                              \
  (IS_FLOAT(R)    ? (sizeof(R) == 4 && sizeof(T) < 4 ? (R)small_to_f32((i32)(a)) : (R)(a))         \
   : !IS_FLOAT(T) ? (R)CLAMP_INTEGER(R, T, a)                                                      \
   : sizeof(T) == 4 && sizeof(R) < 4                                                               \
       ? (R)round_clamped_f32((f32)(a), (i32)LOWEST(R), (i32)HIGHEST(R))                           \
       : (R)round_clamped_f64((f64)(a), (f64)LOWEST(R), (f64)HIGHEST(R)))

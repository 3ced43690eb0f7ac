// The type in which samples are weighed and summed. Both C and CUDA.
#pragma once
#include "pixel/sample.h"

FOLDED Type real_type(Type type) {
  return type_bits(type) < 32 || type == TYPE_f32 ? TYPE_f32 : TYPE_f64;
}

// The same for a C type, in C.
#define REAL_OF(T) __typeof__(_Generic((T)0, u32 : 0.0, i32 : 0.0, f64 : 0.0, default : 0.0F))

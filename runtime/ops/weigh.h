// Weighted sums of rows on the CPU, in f32 or f64, one fused multiply-add a tap as on the GPU.
#pragma once
#include "cpu/rows.h"
#include "pixel/real.h"

// Sums that are vectors stay in registers, where an array would not.
enum { VECTOR_BYTES = 32 };
typedef f32 Vector_f32 __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
typedef f64 Vector_f64 __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));
#define VECTOR_OF(T) Vector_##T
#define LANES(T) (i64)(sizeof(VECTOR_OF(T)) / sizeof(T))

// C has no fma for vectors, but compilers make one of this.
#define ADD_WEIGHED(V, sums, weight, values)                                                       \
  do {                                                                                             \
    V before = (sums), after, terms = *(const V *)(values);                                        \
    _Pragma("GCC unroll 1") for (int lane = 0; lane < (i64)(sizeof(V) / sizeof after[0]); lane++)  \
        after[lane] = fma(weight, terms[lane], before[lane]);                                      \
    (sums) = after;                                                                                \
  } while (0)

// Zeroed room for that many reals, and for what `weigh` reads past them.
void *real_row(Band *band, Type real, i64 samples);

// out[i] = the sum over the taps of weights[tap] * rows[tap][i]. The rows come from real_row.
void weigh(Type real, void *out, const void *const *rows, const void *weights, int taps,
           i64 samples);

// Reads part of a row, as the reals for its type.
void read_reals(const Reader *reader, void *reals, int x, int y, int count);
// Writes reals to part of a row of the result, cast to its type.
void write_reals(const Writer *writer, Type real, const void *reals, int x, int y, int count);

// Weighted sums of rows on the CPU, in f32 or f64, one fused multiply-add a tap as on the GPU.
#pragma once
#include "cpu/rows.h"
#include "pixel/real.h"

// Zeroed room for that many reals, and for what `weigh` reads and writes past them.
void *real_row(Band *band, Type real, i64 samples);

// out[i] = the sum over the taps of weights[tap] * rows[tap][i]. All rows come from real_row.
void weigh(Type real, void *out, const void *const *rows, const void *weights, int taps,
           i64 samples);

// Reads part of a row, as the reals for its type.
void read_reals(const Reader *reader, void *reals, int x, int y, int count);
// Writes reals to part of a row of the result, cast to its type.
void write_reals(const Writer *writer, Type real, const void *reals, int x, int y, int count);

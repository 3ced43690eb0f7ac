// The vectorised loops behind a program's instructions. A `bit` sample takes a byte here.
#pragma once
#include "pixel/program.h"

typedef void (*Loop)(void *restrict out, const void *a, const void *b, const void *c, i64 samples);

Loop formula_loop(Formula formula, Type operands);
Loop cast_loop(Type to, Type from);

// These take the size of a sample in bytes.
void fill_samples(int size, void *out, u64 bits, i64 samples);
void spread_channel(int size, void *out, const void *in, int channels, i64 pixels);
void pick_channel(int size, void *out, const void *in, int channels, int channel, i64 pixels);
void join_channels(int size, void *out, const void *a, int a_channels, const void *b,
                   int b_channels, i64 pixels);

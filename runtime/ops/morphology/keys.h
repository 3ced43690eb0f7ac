// The CPU's loops over keys (pixel/window.h). Keys have the size of their samples, and bits stay
// packed. Positions and counts are in samples.
#pragma once
#include "pixel/window.h"

// Writes keys from position `at`, and may spoil the rest of a word of bits on either side.
void samples_to_keys(Type type, bool dilate, void *keys, i64 at, const void *samples, i64 count);
void keys_to_samples(Type type, bool dilate, void *samples, const void *keys, i64 count);

// out[i] = the least of first[i] and of table[i + offset] for up to three offsets. `out` may be
// `first` or `table`. Bits go by whole words, and read one more.
void least_keys(Type type, void *out, const void *first, const void *table, const i64 *offsets,
                int offset_count, i64 count);

// Gives the greatest key to the positions outside first..end-1 of a row of `count`, which is whole
// words.
void clear_outside(Type type, void *keys, i64 first, i64 end, i64 count);

// The vectorised loops behind a program's instructions. A `bit` sample takes a byte here, unless it
// is said to be packed.
#pragma once
#include "pixel/program.h"

typedef void (*Loop)(void *restrict out, const void *a, const void *b, const void *c, i64 samples);

Loop formula_loop(Formula formula, Type operands);
Loop cast_loop(Type to, Type from);

// A shift of integers that takes its count from the first sample of `b` alone.
Loop uniform_shift_loop(Formula formula, Type type);

// These give NULL where there is no such loop.

// A transcendental function of f32, or its remainder.
Loop function_loop(Formula formula);
// A formula of two operands in f32, with casts on its way in or out.
Loop mixed_loop(Formula formula, Type a, Type b, Type result);
// Likewise a * c[0] + b * c[1], where `c` holds two f32.
Loop blend_loop(Type a, Type b, Type result);
Loop mixed_cast_loop(Type to, Type from);
// A comparison or a cast to `bit`, whose result is packed. It needs at least this many samples.
Loop packing_loop(const Instruction *at, Type operands);
enum { PACKED_AT_ONCE = 32 };

typedef struct Part {
  const void *samples;
  int channels;
} Part;

// Picks the channels of each pixel in one pass, where whole pixels fit the lane of a byte shuffle.
enum { LANE = 16 };
typedef struct Reordering {
  u8 from_size, to_size; // Of a pixel.
  u8 pixels, reach;      // How many a lane does, and how many it touches.
  u8 order[LANE];
} Reordering;
void reorder_channels(const Reordering *how, void *out, const void *in, i64 pixels);

// These take the size of a sample in bytes.
void fill_samples(int size, void *out, u64 bits, i64 samples);
void spread_channel(int size, void *out, const void *in, int channels, i64 pixels);
// False if the pixels do not fit.
bool reordering_make(Reordering *how, int size, int from_channels, const int *picks, int channels);
// Skips the planes that are NULL.
void split_channels(int size, void *const *planes, const void *in, int channels, i64 pixels);
void join_channels(int size, void *out, const Part *parts, int count, i64 pixels);

// Eight pixels of packed bits fill a byte for each of up to eight channels, which are looked up.
void list_spread_bytes(u64 table[256], int channels);
void spread_packed(const u64 table[256], u8 *out, const u8 *in, int channels, i64 pixels);

// This takes the size of a pixel.
void reverse_pixels(int size, void *out, const void *in, i64 pixels);
// As memcpy, whose `rep movsb` is several times as slow on AMD processors when `out` lies a few
// bytes further into its page than `in`, as it does in a shift.
void copy_bytes(void *out, const void *in, i64 bytes);

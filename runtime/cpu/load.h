// Reads part of a row of a Source, with its crop, shift and border.
#pragma once
#include "pixel/program.h"

typedef struct Chunk {
  int x, y, count;
} Chunk;

// Where the pixels already stand in memory, bits from bit 0; else NULL.
const void *load_in_place(const Source *source, const Instruction *load, const Chunk *chunk);

// These return the samples, which are in `out` unless they already stood elsewhere. `spare` is room
// for twice the chunk's samples.

// A `bit` takes a byte.
const void *load_samples(const Source *source, const Instruction *load, const Chunk *chunk, u8 *out,
                         u8 *spare);
// Of `bit`, packed.
const void *load_packed(const Source *source, const Instruction *load, const Chunk *chunk, u8 *out,
                        u8 *spare);

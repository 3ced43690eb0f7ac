// Compresses an image in strips of rows on all cores, and hands them over in order.
#pragma once
#include "pixel/type.h"
#include <stddef.h>

// The compressors count in 32 bits.
enum { MAX_DEFLATE_ROW_BYTES = 1 << 30 };

typedef struct Deflation {
  int rows;
  i64 row_bytes;
  int level;   // 0 stores, 1 is ISA-L, and 2 to 9 are zlib's.
  bool joined; // The strips are pieces of one zlib stream. Otherwise each is a stream.
  void *context;
  // Any thread: fills `strip` with rows from `top`. `scratch` has room for two rows.
  void (*fill)(void *context, u8 *strip, int top, int rows, u8 *scratch);
  // One thread at a time.
  bool (*write)(void *context, int index, u8 *data, size_t bytes);
  // Any thread: another codec in place of deflate, or NULL. Takes and updates the room at `out`.
  bool (*compress)(void *context, u8 *strip, int rows, u8 *out, u32 *room);
} Deflation;

int strip_rows(i64 row_bytes);
bool deflate_strips(const Deflation *deflation);

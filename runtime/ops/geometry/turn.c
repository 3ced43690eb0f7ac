#include "ops/geometry/turn.h"

#include "base/common.h"
#include <string.h>

enum { ROWS = 8 }; // Turned at a time: few enough for the cache at any pitch.

typedef u8 Bytes __attribute__((vector_size(16)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Bytes){__VA_ARGS__})
#endif

// Interleaves the items of two vectors from byte `first` on.
#define AT(size, first, i)                                                                         \
  ((first) + (i) / (size) % 2 * 16 + (i) / (2 * (size)) * (size) + (i) % (size))
#define AT_4(s, f, i) AT(s, f, i), AT(s, f, i + 1), AT(s, f, i + 2), AT(s, f, i + 3)
#define ZIP_SIZED(s, f, a, b)                                                                      \
  SHUFFLE(a, b, AT_4(s, f, 0), AT_4(s, f, 4), AT_4(s, f, 8), AT_4(s, f, 12))
#define ZIP(size, first, a, b)                                                                     \
  (size == 1   ? ZIP_SIZED(1, first, a, b)                                                         \
   : size == 2 ? ZIP_SIZED(2, first, a, b)                                                         \
   : size == 4 ? ZIP_SIZED(4, first, a, b)                                                         \
               : ZIP_SIZED(8, first, a, b))

// A square whose rows are vectors, by as many perfect shuffles as its side has bits.
SHARED void turn_square(int size, u8 *to, i64 to_pitch, const u8 *from, i64 from_pitch) {
  int side = 16 / size;
  Bytes rows[16] = {0}, zipped[16] = {0};
  UNROLLED for (int i = 0; i < side; i++) memcpy(&rows[i], from + i * from_pitch, 16);
  UNROLLED for (int round = 0; round < __builtin_ctz(side); round++) {
    UNROLLED for (int i = 0; i < side; i += 2) {
      zipped[i] = ZIP(size, 0, rows[i / 2], rows[(i + side) / 2]);
      zipped[i + 1] = ZIP(size, 8, rows[i / 2], rows[(i + side) / 2]);
    }
    UNROLLED for (int i = 0; i < side; i++) rows[i] = zipped[i];
  }
  UNROLLED for (int i = 0; i < side; i++) memcpy(to + i * to_pitch, &rows[i], 16);
}

SHARED void turn_items(i64 size, u8 *to, i64 to_pitch, const u8 *from, i64 from_pitch, int width,
                       int height) {
  for (i64 top = 0; top < height; top += ROWS)
    for (i64 x = 0; x < width; x++)
      UNROLLED for (i64 y = top; y < top + ROWS; y++) if (y < height)
          memcpy(to + x * to_pitch + y * size, from + y * from_pitch + x * size, size);
}

// One wide move beats two exact ones, and the next item mends what it spoils. So the last column
// and the last row are not for this.
SHARED void turn_threes(i64 size, u8 *to, i64 to_pitch, const u8 *from, i64 from_pitch, int width,
                        int height) {
  for (i64 top = 0; top < height; top += ROWS)
    for (i64 x = 0; x < width; x++)
      UNROLLED for (i64 y = top; y < top + ROWS; y++)
          memcpy(to + x * to_pitch + y * size, from + y * from_pitch + x * size, size / 3 * 4);
}

SHARED void turn_sized(i64 size, u8 *to, i64 to_pitch, const u8 *from, i64 from_pitch, int width,
                       int height) {
  int side = size < 16 && 16 % size == 0 ? 16 / (int)size : 0;
  int across = side ? width / side * side : 0, down = side ? height / side * side : 0;
  for (i64 y = 0; y < down; y += side)
    for (i64 x = 0; x < across; x += side)
      turn_square((int)size, to + x * to_pitch + y * size, to_pitch,
                  from + y * from_pitch + x * size, from_pitch);
  if (size % 3 == 0) {
    across = width - 1, down = (height - 1) / ROWS * ROWS;
    turn_threes(size, to, to_pitch, from, from_pitch, across, down);
  }
  turn_items(size, to + across * to_pitch, to_pitch, from + across * size, from_pitch,
             width - across, down);
  turn_items(size, to + down * size, to_pitch, from + down * from_pitch, from_pitch, width,
             height - down);
}

VECTORISED static void turn(int size, u8 *to, i64 to_pitch, const u8 *from, i64 from_pitch,
                            int width, int height) {
#define FIXED(bytes)                                                                               \
  if (size == (bytes))                                                                             \
    return turn_sized(bytes, to, to_pitch, from, from_pitch, width, height);
  COMMON_PIXEL_SIZES(FIXED)
  turn_items(size, to, to_pitch, from, from_pitch, width, height);
}

void turn_block(int size, u8 *to, i64 to_pitch, const u8 *from, i64 from_pitch, int width,
                int height) {
  turn(size, to, to_pitch, from, from_pitch, width, height);
}

// A thread turns a square of 32 by 32 bits in its registers.
#include "pixel/geometry/transpose.h"

KERNEL transpose_mask(Shape shape, Turn turn, const __grid_constant__ Input0 in,
                      const __grid_constant__ Output out) {
  int top = thread_x() * 32, left = thread_y() * 32;
  if (top >= shape.height || left >= shape.width)
    return;
  u32 words[32];
#pragma unroll
  for (int y = 0; y < 32; y++)
    words[y] =
        in.read<32>(left, source_row_of(turn, MIN(top + y, shape.height - 1), shape)).words[0];
  transpose_bits(words, 1);
#pragma unroll
  for (int x = 0; x < 32; x++)
    if (left + x < shape.width)
      out.write<32>(top, result_row_of(turn, left + x, shape), {words[x]});
}

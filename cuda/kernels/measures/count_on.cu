// A thread counts a run of each of ROWS rows.
KERNEL count_on(Shape shape, f64 *total, const __grid_constant__ Input0 in) {
  int x = thread_x() * RUN, left = shape.width - x, count = 0;
  int first = thread_y() * ROWS, end = left > 0 ? MIN(first + ROWS, shape.height) : 0;
#pragma unroll 4
  for (int y = first; y < end; y++) {
    auto run = spliced(in.read<RUN>(x, y), {}, MIN(left, RUN));
#pragma unroll
    for (int i = 0; i < run.WORDS; i++)
      count += count_bits(run.words[i]);
  }
#pragma unroll
  for (int step = 16; step; step /= 2)
    count += __shfl_down_sync(~0U, count, step);
  if ((threadIdx.y * blockDim.x + threadIdx.x) % 32 == 0 && count)
    atomicAdd(total, (f64)count);
}

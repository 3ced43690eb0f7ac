// Evaluates a program, RUN positions a thread.
template <Type TYPE, int N>
SHARED void write(const Plane &out, int first, int y, Run<TYPE, N> run) {
  constexpr int BITS = N * type_bits(TYPE);
  if constexpr (BITS % 32 == 0 && BITS > 8 * piece_bytes(BITS)) {
    __shared__ __align__(16) u32 staging[8][BITS];
    if (blockDim.x >= 32)
      return store_by_warp(out, first, y, run,
                           staging[(threadIdx.y * blockDim.x + threadIdx.x) / 32]);
  }
  if (first < row_samples(out.shape))
    store(out, first, y, run);
}

KERNEL map(const __grid_constant__ Plane out, const __grid_constant__ Input0 in) {
  int x = thread_x() * RUN, y = thread_y();
  if (y >= out.shape.height)
    return;
  Run<Input0::TYPE, RUN *Input0::GROUP> run = {};
  if (x * Input0::GROUP < row_samples(out.shape))
    run = in.read<RUN>(x, y);
  write(out, x * Input0::GROUP, y, run);
}

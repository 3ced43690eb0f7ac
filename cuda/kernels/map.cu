// Evaluates a program, RUN positions a thread.
KERNEL map(const __grid_constant__ Plane out, const __grid_constant__ Input0 in) {
  int x = thread_x() * RUN, y = thread_y();
  if (x < row_samples(out.shape) / Input0::GROUP && y < out.shape.height)
    store(out, x * Input0::GROUP, y, in.read<RUN>(x, y));
}

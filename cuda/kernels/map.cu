// Evaluates a program, RUN positions a thread.
KERNEL map(const __grid_constant__ Plane out, const __grid_constant__ Input0 in) {
  int x = thread_x() * RUN, y = thread_y();
  if (y >= out.shape.height)
    return;
  Run<Input0::TYPE, RUN *Input0::GROUP> run = {};
  if (x * Input0::GROUP < row_samples(out.shape))
    run = in.read<RUN>(x, y);
  store_covered(out, x * Input0::GROUP, y, run);
}

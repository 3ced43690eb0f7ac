KERNEL any_on(Shape shape, u8 *answer, const __grid_constant__ Input0 in) {
  int x = thread_x() * RUN, y = thread_y(), left = row_samples(shape) - x;
  if (left > 0 && y < shape.height && in.read<RUN>(x, y).words[0] << (32 - MIN(left, RUN)))
    *answer = 1;
}

// A thread for every four bytes of `out`, which has more channels than `in`, a multiple of four.
KERNEL pad_channels(Plane in, Plane out) {
  u32 words = out.shape.channels / 4, x = thread_x() / words, y = thread_y();
  int first = x * in.shape.channels + thread_x() % words * 4;
  if (x < out.shape.width && y < out.shape.height)
    store(out, 4 * thread_x(), y, read_unaligned<TYPE_u8, 4>(ROW(u8, in, y), in.pitch, first));
}

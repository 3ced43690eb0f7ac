// A thread for every RUN bytes of `out`, which has more channels than `in`, a multiple of RUN.
KERNEL pad_channels(Plane in, Plane out) {
  u32 runs = out.shape.channels / RUN, x = thread_x() / runs, y = thread_y();
  int first = x * in.shape.channels + thread_x() % runs * RUN;
  if (x < out.shape.width && y < out.shape.height)
    store(out, RUN * thread_x(), y, read_unaligned<TYPE_u8, RUN>(ROW(u8, in, y), in.pitch, first));
}

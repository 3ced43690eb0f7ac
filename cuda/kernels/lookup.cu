// See runtime/ops/lookup.c. A wide table comes with an input that is as wide.
KERNEL lookup(Plane table, Shape shape, const __grid_constant__ Input0 in,
              const __grid_constant__ Output out) {
  constexpr int CHANNELS = MAX(Input0::CHANNELS, TABLE_CHANNELS);
  constexpr int GROUP = CHANNELS <= NARROW_CHANNELS ? CHANNELS : 1;
  int x = thread_x() * RUN, y = thread_y();
  if (y >= shape.height)
    return;
  Run<Output::TYPE, RUN *Output::GROUP> result = {};
  if (x < row_samples(shape) / GROUP) {
    auto indices = in.read<RUN>(x, y);
    Run<Type(TYPE), RUN *GROUP> entries = {};
#pragma unroll
    for (int i = 0; i < RUN * GROUP; i++) {
      u32 index = MAX(indices[Input0::GROUP == GROUP ? i : i / GROUP], 0);
      int channel = (GROUP == CHANNELS ? i : x + i) % TABLE_CHANNELS;
      entries.set(i,
                  read_sample<Type(TYPE)>(
                      table.data, min(index, table.shape.width - 1U) * TABLE_CHANNELS + channel));
    }
    result = out.of<RUN>(x, y, entries);
  }
  store_covered(out.out, x * Output::GROUP, y, result);
}

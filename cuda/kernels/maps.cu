// As map.cu, for the first COUNT of four programs of one shape. All but the first to read a sample
// find it in the cache.
struct Planes {
  Plane of[4];
};

template <class Input>
SHARED auto evaluated(const Input &in, int x, int y, bool inside) {
  return inside ? in.template read<RUN>(x, y) : Run<Input::TYPE, RUN * Input::GROUP>{};
}

KERNEL maps(const __grid_constant__ Planes outs, const __grid_constant__ Input0 in0,
            const __grid_constant__ Input1 in1, const __grid_constant__ Input2 in2,
            const __grid_constant__ Input3 in3) {
  int x = thread_x() * RUN, y = thread_y();
  if (y >= outs.of->shape.height)
    return;
  bool inside = x * Input0::GROUP < row_samples(outs.of->shape);
  Run<Input0::TYPE, RUN * Input0::GROUP> runs[] = {
      evaluated(in0, x, y, inside), evaluated(in1, x, y, inside),
      evaluated(in2, x, y, inside && COUNT > 2), evaluated(in3, x, y, inside && COUNT > 3)};
  UNROLLED
  for (int i = 0; i < COUNT; i++) {
    store_covered(outs.of[i], x * Input0::GROUP, y, runs[i]);
    __syncwarp();
  }
}

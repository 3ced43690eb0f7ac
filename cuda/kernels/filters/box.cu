// A block walks down a band of a strip, with running sums of its columns. For each row it takes
// their prefix sums, of which a box is the difference of two. Sums may wrap.
#include "filters/box.cuh"

constexpr Type RESULT = Type(RESULT_TYPE);
constexpr int CHANNELS = Input0::CHANNELS, MAX_WARPS = MAX_THREADS / 32;

// A gap after each thread's run spreads them over the banks.
SHARED int spaced(u32 i) { return i + i / RUN; }

// The values turned so that `values[0]` lands at `by`.
SHARED void rotate(Sum (&values)[CHANNELS], int by) {
#pragma unroll
  for (int step = 1; step < CHANNELS && RUN % CHANNELS; step *= 2) {
    Sum turned[CHANNELS];
#pragma unroll
    for (int c = 0; c < CHANNELS; c++)
      turned[(c + step) % CHANNELS] = values[c];
#pragma unroll
    for (int c = 0; c < CHANNELS; c++)
      values[c] = by & step ? turned[c] : values[c];
  }
}

// Replaces each value by the sum of its channel in the strip so far.
SHARED void scan(Sum (&values)[RUN]) {
  __shared__ Sum warp_sums[MAX_WARPS][CHANNELS];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32, phase = threadIdx.x * RUN % CHANNELS;
  Sum before[CHANNELS];
#pragma unroll
  for (int i = 0; i < RUN; i++)
    before[i % CHANNELS] = values[i] += i < CHANNELS ? 0 : values[i - CHANNELS];
  rotate(before, phase);
#pragma unroll
  for (int c = 0; c < CHANNELS; c++) {
    Sum sum = before[c];
#pragma unroll
    for (int step = 1; step < 32; step *= 2) {
      Sum earlier = __shfl_up_sync(~0U, sum, step);
      sum += lane >= step ? earlier : 0;
    }
    before[c] = sum - before[c];
    if (lane == 31)
      warp_sums[warp][c] = sum;
  }
  __syncthreads();
#pragma unroll 1
  for (int w = 0; w < warp; w++)
#pragma unroll
    for (int c = 0; c < CHANNELS; c++)
      before[c] += warp_sums[w][c];
  rotate(before, (CHANNELS - phase) % CHANNELS);
#pragma unroll
  for (int i = 0; i < RUN; i++)
    values[i] += before[i % CHANNELS];
}

SHARED void share(Sum *strip, const Sum (&values)[RUN]) {
#pragma unroll
  for (int i = 0; i < RUN; i++)
    strip[threadIdx.x * (RUN + 1) + i] = values[i];
  __syncthreads();
}

// Gives the columns outside the image their sums. The strip begins at sample `start`, and the
// samples that matter are first..end-1.
SHARED void extend(Sum (&values)[RUN], Sum *strip, int start, int first, int end, Shape shape,
                   Box box) {
  __syncthreads();
  share(strip, values);
  int before = MAX(-first, 0), after = MAX(end - row_samples(shape), 0);
  for (int i = threadIdx.x; i < before + after; i += blockDim.x) {
    int sample = i < before ? first + i : end - 1 - (i - before);
    int channel = (sample % CHANNELS + CHANNELS) % CHANNELS;
    int x = border_map(box.border, (sample - channel) / CHANNELS, shape.width);
    // Only the channels of a pixel that is partly in the strip can lie beyond it; none is used.
    u32 from = MIN((u32)(x * CHANNELS + channel - start), blockDim.x * RUN - 1);
    strip[spaced(sample - start)] = x < 0 ? (Sum)box.fill : strip[spaced(from)];
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < RUN; i++)
    values[i] = strip[threadIdx.x * (RUN + 1) + i];
}

// The columns' sums over all rows of the band's first box but the last.
SHARED void start_sums(Sum (&sums)[RUN], const Input0 &in, Shape shape, int x, int band, int rows,
                       int band_rows, const Vector<Sum, RUN> *bands) {
  int whole = bands ? rows / band_rows : 0, runs = CEIL_DIV(row_samples(shape), RUN);
#pragma unroll 2
  for (int b = band; b < band + whole; b++) {
    Vector<Sum, RUN> part = bands[(i64)b * runs + x / RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++)
      sums[i] += part.at[i];
  }
  add_rows(sums, in, x, (band + whole) * band_rows, band * band_rows + rows);
}

KERNEL __launch_bounds__(MAX_THREADS, 1)
    box(Shape shape, Box box, int strips, int strip_samples, int band_rows,
        const Vector<Sum, RUN> *bands, const __grid_constant__ Input0 in,
        const __grid_constant__ Output out) {
  extern __shared__ __align__(16) u8 shared[];
  Sum *strip = (Sum *)shared;
  int left = tile_column(strips) * strip_samples, top = tile_row(strips) * band_rows;
  int samples = MIN(strip_samples, row_samples(out.out.shape) - left);
  int bottom = MIN(top + band_rows, out.out.shape.height);
  int first = left + box.left * CHANNELS, end = first + samples + (box.width - 1) * CHANNELS;
  int start = (first - CHANNELS) & -RUN, x = start + threadIdx.x * RUN;
  bool reads = x >= 0 && x < MIN(end, row_samples(shape));

  Sum sums[RUN] = {};
  Samples entering = {}, leaving = {};
  if (reads) {
    entering = in.read<RUN>(x, top + box.height - 1);
    start_sums(sums, in, shape, x, tile_row(strips), box.height - 1, band_rows, bands);
  }
  for (int y = top; y < bottom; y++) {
    Sum values[RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++)
      values[i] = sums[i] += (Sum)entering[i] - (Sum)leaving[i];
    if (reads && y + 1 < bottom)
      entering = in.read<RUN>(x, y + box.height), leaving = in.read<RUN>(x, y);
    if (first < 0 || end > row_samples(shape))
      extend(values, strip, start, first, end, shape, box);
    scan(values);
    share(strip, values);
    if (threadIdx.x * RUN >= samples)
      continue;
    const Sum *own = strip + threadIdx.x * (RUN + 1);
    int low = first - CHANNELS - start, high = low + box.width * CHANNELS;
    Run<RESULT, RUN> means = {};
#pragma unroll
    for (int i = 0; i < RUN; i++) {
      Sum sum = own[spaced(high + i)] - own[spaced(low + i)];
      means.set(i, MEAN(Sample<RESULT>, Sum, box, sum, Division(DIVISION)));
    }
    out.write<RUN>(left + threadIdx.x * RUN, y, means);
  }
}

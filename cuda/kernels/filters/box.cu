// A block walks down a band of a strip, with running sums of its columns. For each row it takes
// their prefix sums, of which a box is the difference of two. Sums may wrap.
//
// A narrow box has its WIDTH and LEFT compiled in. Then the block is one warp, which needs no
// prefix sums, and whose first HALO lanes only lend their columns. Otherwise all three are 0.
#include "filters/box.cuh"
#include "lanes.cuh"

constexpr Type RESULT = Type(RESULT_TYPE);
constexpr int CHANNELS = Input0::CHANNELS;
constexpr int AHEAD = WIDTH ? 2 : 1; // Rows whose reads are under way.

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
  int phase = threadIdx.x * RUN % CHANNELS;
  Sum before[CHANNELS];
#pragma unroll
  for (int i = 0; i < RUN; i++)
    before[i % CHANNELS] = values[i] += i < CHANNELS ? 0 : values[i - CHANNELS];
  rotate(before, phase);
  sums_before_thread(before);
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

// These two replace the sums of columns by those of boxes. The first box starts at `first`.
SHARED void sum_wide(Sum (&values)[RUN], Sum *strip, int first, int width, bool wanted) {
  scan(values);
  share(strip, values);
  const Sum *own = strip + threadIdx.x * (RUN + 1);
  int low = first - CHANNELS, high = low + width * CHANNELS;
  if (wanted)
#pragma unroll
    for (int i = 0; i < RUN; i++)
      values[i] = own[spaced(high + i)] - own[spaced(low + i)];
}

SHARED void sum_narrow(Sum (&values)[RUN]) {
  constexpr int SPAN = MAX(WIDTH, 1) * CHANNELS, FIRST = HALO * RUN + LEFT * CHANNELS;
  Sum columns[RUN + SPAN], boxes[RUN] = {};
#pragma unroll
  for (int i = 0; i < RUN + SPAN - CHANNELS; i++) {
    Sum value = values[(FIRST + i) % RUN];
    int lanes = (FIRST + i) / RUN - HALO, box = i - SPAN + CHANNELS;
    columns[i] = lanes ? __shfl_sync(~0U, value, threadIdx.x + lanes) : value;
    if (i < SPAN)
      boxes[i % CHANNELS] += columns[i];
    else
      boxes[box] = boxes[box - CHANNELS] + columns[i] - columns[i - SPAN];
  }
#pragma unroll
  for (int i = 0; i < RUN; i++)
    values[i] = boxes[i];
}

SHARED Run<RESULT, RUN> means_of(const Sum (&sums)[RUN], Box box) {
  Run<RESULT, RUN> means = {};
#pragma unroll
  for (int i = 0; i < RUN; i++)
    if constexpr (type_bits(RESULT) == 8 && !LONG_SUMS) { // Spares `set` a mask for each.
      u32 mean = rounded_mean(box, sums[i], Division(DIVISION));
      means.words[i / 4] = __funnelshift_r(means.words[i / 4], mean, 8);
    } else {
      means.set(i, MEAN(Sample<RESULT>, Sum, box, sums[i], Division(DIVISION)));
    }
  return means;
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

KERNEL __launch_bounds__(MAX_THREADS, BLOCKS)
    box(Shape shape, Box box, int strips, int strip_samples, int band_rows,
        const Vector<Sum, RUN> *bands, const __grid_constant__ Input0 in,
        const __grid_constant__ Output out) {
  extern __shared__ __align__(16) u8 shared[];
  Sum *strip = (Sum *)shared;
  int left = tile_column(strips) * strip_samples, top = tile_row(strips) * band_rows;
  int samples = MIN(strip_samples, row_samples(out.out.shape) - left);
  int bottom = MIN(top + band_rows, out.out.shape.height);
  int first = left + box.left * CHANNELS, end = first + samples + (box.width - 1) * CHANNELS;
  int start = WIDTH ? left - HALO * RUN : (first - CHANNELS) & -RUN, x = start + threadIdx.x * RUN;
  u32 result = (threadIdx.x - HALO) * RUN; // The thread's first, within the strip.
  bool reads = x >= 0 && x < MIN(end, row_samples(shape));

  Sum sums[RUN] = {};
  Samples entering[AHEAD] = {}, leaving[AHEAD] = {};
  auto read_ahead = [&](int i, int y) {
    if (reads && y < bottom)
      entering[i] = in.read<RUN>(x, y + box.height - 1), leaving[i] = in.read<RUN>(x, y);
  };
#pragma unroll
  for (int i = 0; i < AHEAD; i++)
    read_ahead(i, top + i);
  if (reads)
    start_sums(sums, in, shape, x, tile_row(strips), box.height - 1, band_rows, bands);
  for (int y = top; y < bottom;)
#pragma unroll
    for (int turn = 0; turn < AHEAD && y < bottom; turn++, y++) {
      add_row(sums, entering[turn], 1);
      Sum values[RUN];
#pragma unroll
      for (int i = 0; i < RUN; i++)
        values[i] = sums[i];
      add_row(sums, leaving[turn], -1);
      read_ahead(turn, y + AHEAD);
      if (first < 0 || end > row_samples(shape))
        extend(values, strip, start, first, end, shape, box);
      WIDTH ? sum_narrow(values)
            : sum_wide(values, strip, first - start, box.width, result < samples);
      if (result < samples)
        out.write<RUN>(left + result, y, means_of(values, box));
    }
}

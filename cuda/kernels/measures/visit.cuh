// How a measure goes over the samples that runtime/ops/measures/selection.h describes.
#pragma once

typedef Sample<Input0::TYPE> T;
constexpr int GROUP = Input0::GROUP;
constexpr bool WIDE = GROUP != Input0::CHANNELS;

// Thread number `thread` of `threads` calls take(x, y, left) for its share of the runs of RUN
// positions, where `left` positions remain in the row.
template <class Take>
SHARED void for_each_run(Shape shape, int thread, int threads, Take take) {
  int positions = row_samples(shape) / GROUP, runs = CEIL_DIV(positions, RUN);
  int across = threads % runs, down = threads / runs;
  for (int run = thread % runs, y = thread / runs; y < shape.height; y += down) {
    take(run * RUN, y, positions - run * RUN);
    run += across;
    if (run >= runs)
      run -= runs, y++;
  }
}

// Calls take(channel, sample, taken) for those runs, each followed by end_run(channel). In a wide
// image the channel is thread % CHANNELS, if `threads` is a multiple of that, and `take` is told
// channel 0.
template <bool MASKED, class Mask, class Take, class EndRun>
SHARED void visit(Shape shape, int thread, int threads, const Input0 &in, const Mask &mask,
                  Take take, EndRun end_run) {
  for_each_run(shape, thread, threads, [&](int x, int y, int left) {
    auto samples = in.read<RUN>(x, y);
    auto take_all = [&](u32 on) {
#pragma unroll
      for (int i = 0; i < RUN * GROUP; i++)
        take(i % GROUP, samples[i], (on >> i / GROUP & 1) && samples[i] == samples[i]);
    };
    if (!MASKED && left >= RUN)
      take_all(~0U);
    else
      take_all((MASKED ? mask.template read<RUN>(x, y).words[0] : ~0U) &
               ~0U >> (32 - MIN(left, RUN)));
#pragma unroll
    for (int channel = 0; channel < GROUP; channel++)
      end_run(channel);
  });
}

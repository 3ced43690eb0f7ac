// How a measure goes over the samples that runtime/ops/measures/selection.h describes.
#pragma once

typedef Sample<Input0::TYPE> T;
constexpr int GROUP = Input0::GROUP;
constexpr bool WIDE = GROUP != Input0::CHANNELS;

// Thread number `thread` of `threads` calls take(channel, sample, taken) for its share, RUN
// positions at a time, each time followed by end_run(channel). In a wide image its channel is
// thread % CHANNELS, if `threads` is a multiple of that, and `take` is told channel 0.
template <class Take, class EndRun>
SHARED void visit(Shape shape, int thread, int threads, const Input0 &in, const Input1 &mask,
                  Take take, EndRun end_run) {
  int positions = row_samples(shape) / GROUP, runs = CEIL_DIV(positions, RUN);
  int across = threads % runs, down = threads / runs;
  for (int run = thread % runs, y = thread / runs; y < shape.height; y += down) {
    int x = run * RUN, left = positions - x;
    auto samples = in.read<RUN>(x, y);
    auto take_all = [&](u32 on) {
#pragma unroll
      for (int i = 0; i < RUN * GROUP; i++)
        take(i % GROUP, samples[i], (on >> i / GROUP & 1) && samples[i] == samples[i]);
    };
    if (!MASKED && left >= RUN)
      take_all(~0U);
    else
      take_all((MASKED ? mask.read<RUN>(x, y).words[0] : ~0U) & ~0U >> (32 - MIN(left, RUN)));
#pragma unroll
    for (int channel = 0; channel < GROUP; channel++)
      end_run(channel);
    run += across;
    if (run >= runs)
      run -= runs, y++;
  }
}

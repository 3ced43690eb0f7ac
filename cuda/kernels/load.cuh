// Reading a Source, with its crop, shift and border.
#pragma once
#include "bit_channels.cuh"
#include "pixel/source.h"
#include "run.cuh"

// The same run with its pixels in the opposite order.
template <int CHANNELS, Type TYPE, int N>
SHARED Run<TYPE, N> reversed(Run<TYPE, N> run) {
  Run<TYPE, N> result = {};
  if constexpr (TYPE == TYPE_bit && CHANNELS <= NARROW_CHANNELS) {
    // Turning the bits round also turns each pixel, whose channels then move back to their places.
    constexpr int WORDS = Run<TYPE, N>::WORDS, START = 32 * (WORDS + 1) - N;
    Run<TYPE, 32 * (WORDS + 2)> turned = {};
#pragma unroll
    for (int i = 0; i < WORDS; i++)
      turned.words[i + 1] = __brev(run.words[WORDS - 1 - i]);
#pragma unroll
    for (int i = 0; i < WORDS * CHANNELS; i++) {
      int w = i / CHANNELS, c = i % CHANNELS;
      result.words[w] |= turned.word(START + CHANNELS - 1 - 2 * c, w) &
                         spaced_out<CHANNELS>(~0U) << first_place(CHANNELS, c, w);
    }
    return result;
  } else {
#pragma unroll
    for (int i = 0; i < N; i++)
      result.set(i, run[N - CHANNELS - i / CHANNELS * CHANNELS + i % CHANNELS]);
    return result;
  }
}

template <int CHANNELS, Type TYPE, int N>
SHARED Run<TYPE, N> first_pixel_repeated(Run<TYPE, N> run) {
  if constexpr (CHANNELS == 1)
    return repeated<TYPE, N>(BITS_OF(run[0]));
  Run<TYPE, N> result = {};
#pragma unroll
  for (int i = 0; i < N; i++)
    result.set(i, run[i % CHANNELS]);
  return result;
}

// The run from sample `first`, with `fill` wherever that lies outside the axis.
template <int CHANNELS, Type TYPE, int N>
SHARED Run<TYPE, N> filled_outside(Run<TYPE, N> run, Axis axis, int first, u64 fill) {
  int from = CLAMP(-(first + (i64)axis.shift * CHANNELS), -MAX_EXTENT, N),
      to = from + axis.size * CHANNELS;
  Run<TYPE, N> filled = repeated<TYPE, N>(fill);
  return spliced(spliced(filled, run, MAX(from, 0)), filled, CLAMP(to, 0, N));
}

// Puts a run together from the spans that it crosses. Few threads come here, so it is out of line.
template <Type TYPE, int CHANNELS, int N, Border X>
__noinline__ Run<TYPE, N> read_spans(const u8 *row, i64 pitch, Axis axis, int first) {
  int channel = (first % CHANNELS + CHANNELS) % CHANNELS, x = (first - channel) / CHANNELS;
  bool whole_pixels = N % CHANNELS == 0 && channel == 0;
  Run<TYPE, N> run = {};
#pragma unroll 1
  for (int done = 0; done < N; channel = 0) {
    AxisSpan span = axis_span(axis, X, x, N);
    bool backward = X == BORDER_REFLECT && whole_pixels && span.step < 0;
    bool still = X == BORDER_REPLICATE && whole_pixels && span.step == 0;
    int start = span.first * CHANNELS + (backward ? CHANNELS + done - N
                                         : still  ? 0
                                                  : channel - done);
    Run<TYPE, N> part = read_unaligned<TYPE, N>(row, pitch, start);
    if constexpr (N % CHANNELS == 0)
      part = backward ? reversed<CHANNELS>(part)
             : still  ? first_pixel_repeated<CHANNELS>(part)
                      : part;
    run = spliced(run, part, done);
    int pixels = span.step > 0 || backward || still ? span.count : 1;
    x += pixels, done += pixels * CHANNELS - channel;
  }
  return run;
}

// N + EXTRA samples from sample `first`. Unless LEAD is -1, that many samples on an aligned run of
// N starts. A program starts all its loads before it finishes any, so that their waits overlap.
template <Type TYPE, int CHANNELS, int N, int EXTRA, int LEAD, Border X, Border Y>
struct SourceRun : Run<TYPE, N + EXTRA> {
  typedef Run<TYPE, N + EXTRA> Samples;
  int first, row;
  bool inside;

  SHARED SourceRun(const Source &source, int first, int y) : first(first) {
    u32 start = (u32)first + (u32)source.x.shift * CHANNELS;
    inside = X == BORDER_NONE || start < MAX(source.x.size * CHANNELS - (N + EXTRA - 1), 0);
    row = axis_map(source.y, Y, y);
    bool wanted = (Y != BORDER_CONSTANT || row >= 0) && (X == BORDER_CONSTANT || inside);
    const u8 *data = row_address<TYPE>(source, row);
    i64 pitch = wanted ? source.pitch : 0;
    int at = start + (u32)source.x.origin * CHANNELS;
    constexpr int BITS = N * type_bits(TYPE);
    constexpr bool IS_PLAIN = X == BORDER_NONE && Y != BORDER_CONSTANT && !EXTRA;
    if constexpr (LEAD >= 0 && IS_PLAIN && BITS % 8 == 0)
      (Samples &)*this = read_aligned<TYPE, N>(data, pitch, at);
    else if constexpr (LEAD >= 0 && BITS % 32 == 0)
      (Samples &)*this = read_around<TYPE, N, LEAD, EXTRA - LEAD>(data, pitch, at + LEAD);
    else
      (Samples &)*this = read_unaligned<TYPE, N + EXTRA>(data, pitch, at);
  }

  SHARED void finish(const Source &source) {
    Samples &samples = *this;
    if (Y == BORDER_CONSTANT && row < 0) {
      samples = repeated<TYPE, N + EXTRA>(source.fill);
    } else if (!inside) {
      if constexpr (X == BORDER_CONSTANT) {
        samples = filled_outside<CHANNELS>(samples, source.x, first, source.fill);
      } else if constexpr (X != BORDER_NONE) {
        samples = read_spans<TYPE, CHANNELS, N + EXTRA, X>(row_address<TYPE>(source, row),
                                                           source.pitch, source.x, first);
      }
    }
  }
};

// N samples of a one-channel source, as if each stood there CHANNELS times.
template <Type TYPE, int CHANNELS, int N, Border X, Border Y>
SHARED Run<TYPE, N> load_spread(const Source &source, int first, int y) {
  Run<TYPE, N> run = {};
  int row = axis_map(source.y, Y, y);
#pragma unroll
  for (int i = 0; i < N; i++) {
    int column = axis_map(source.x, X, (u32)MAX(first + i, 0) / CHANNELS);
    bool in_memory = X != BORDER_NONE || (u64)((i64)column * type_bits(TYPE) >> 3) < source.pitch;
    run.set(i, (row | column) < 0 || !in_memory
                   ? FROM_BITS(Sample<TYPE>, source.fill)
                   : read_sample<TYPE>(row_address<TYPE>(source, row), column));
  }
  return run;
}

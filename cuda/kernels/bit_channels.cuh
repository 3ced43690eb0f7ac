// Moving between the words of 32 pixels of `bit` samples, interleaved, and one word for a channel.
// Apart from the words themselves every argument is a constant, so the masks are worked out at
// compile time.
#pragma once
#include "pixel/sample.h"

// The first pixel whose sample of this channel lies in word `w` or later.
FOLDED int first_pixel(int channels, int channel, int w) {
  return CEIL_DIV(32 * w - channel, channels);
}

// The place of that sample in the word.
FOLDED int first_place(int channels, int channel, int w) {
  return first_pixel(channels, channel, w) * channels + channel - 32 * w;
}

// Where bits that are `channels` apart lie once each `group` of them has closed up.
FOLDED u32 grouped_bits(int channels, int group) {
  u32 mask = 0;
  for (int i = 0; i < 32; i++)
    mask |= (u32)(i % (group * channels) < group) << i;
  return mask;
}

template <int CHANNELS, int GROUP = 1>
SHARED u32 closed_up(u32 word) {
  constexpr u32 MASK = grouped_bits(CHANNELS, GROUP);
  word &= MASK;
  if constexpr (GROUP * CHANNELS >= 32)
    return word;
  else
    return closed_up<CHANNELS, 2 * GROUP>(word | word >> GROUP * (CHANNELS - 1));
}

template <int CHANNELS, int GROUP = 1>
SHARED u32 spaced_out(u32 word) {
  constexpr u32 MASK = grouped_bits(CHANNELS, GROUP);
  if constexpr (GROUP * CHANNELS < 32) {
    word = spaced_out<CHANNELS, 2 * GROUP>(word);
    word |= word << GROUP * (CHANNELS - 1);
  }
  return word & MASK;
}

template <int CHANNELS>
SHARED u32 channel_word(const u32 (&words)[CHANNELS], int channel) {
  u32 result = 0;
  UNROLLED
  for (int w = 0; w < CHANNELS; w++)
    result |= closed_up<CHANNELS>(words[w] >> first_place(CHANNELS, channel, w))
              << first_pixel(CHANNELS, channel, w);
  return result;
}

// Word `w` of the pixels with these channels.
template <int CHANNELS>
SHARED u32 interleaved_word(const u32 (&channels)[CHANNELS], int w) {
  u32 result = 0;
  UNROLLED
  for (int c = 0; c < CHANNELS; c++)
    result |= spaced_out<CHANNELS>(channels[c] >> first_pixel(CHANNELS, c, w))
              << first_place(CHANNELS, c, w);
  return result;
}

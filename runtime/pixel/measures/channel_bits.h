// Telling the channels of a `bit` image apart within a word. Both C and CUDA.
#pragma once
#include "pixel/sample.h"

// Which of the 64 samples from `first` on belong to a channel.
SHARED u64 channel_bits(int channel, int channels, int first) {
  u64 bits = 1;
  UNROLLED
  for (int doubling = 0; doubling < 6; doubling++)
    bits |= channels << doubling < 64 ? bits << (channels << doubling) : 0;
  return bits << (channel + channels - first % channels) % channels;
}

// Samples as keys, for the kernels that find medians.
#pragma once
#include "pixel/window.h"

constexpr Type TYPE = Type(SAMPLE_TYPE);
typedef Sample<TYPE> T;
typedef decltype(BITS_OF(T())) Key;
constexpr Key NAN_KEY = ~Key(0);

SHARED Key key_of(T sample) {
  Key flip = key_flip(TYPE, false);
  return IS_FLOAT(T) ? FLOAT_KEY(Key, sample, flip) : BITS_OF(sample) ^ flip;
}

SHARED T sample_of(Key key) {
  Key flip = key_flip(TYPE, false);
  return FROM_BITS(T, IS_FLOAT(T) ? FLOAT_BITS(Key, key, flip) : key ^ flip);
}

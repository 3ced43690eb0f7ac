// A loop over interleaved samples vectorises only if its strides are constants. Hence each is an
// inlined function, called once for every common channel count.
#include "base/common.h"
#include "cpu/loops.h"

#define WITH_CHANNELS(channels, loop, ...)                                                         \
  ((channels) == 2   ? loop(__VA_ARGS__, 2)                                                        \
   : (channels) == 3 ? loop(__VA_ARGS__, 3)                                                        \
   : (channels) == 4 ? loop(__VA_ARGS__, 4)                                                        \
                     : loop(__VA_ARGS__, channels))

#define DEFINE_LOOPS(T)                                                                            \
  VECTORISED static void fill_##T(T *out, u64 bits, i64 samples) {                                 \
    for (i64 i = 0; i < samples; i++)                                                              \
      out[i] = (T)bits;                                                                            \
  }                                                                                                \
  SHARED void spread_by_##T(T *restrict out, const T *in, i64 pixels, int channels) {              \
    for (i64 i = 0; i < pixels; i++)                                                               \
      for (int c = 0; c < channels; c++)                                                           \
        out[i * channels + c] = in[i];                                                             \
  }                                                                                                \
  SHARED void pick_by_##T(T *restrict out, const T *in, i64 pixels, int channels) {                \
    for (i64 i = 0; i < pixels; i++)                                                               \
      out[i] = in[i * channels];                                                                   \
  }                                                                                                \
  SHARED void join_by_##T(T *restrict out, const T *a, const T *b, i64 pixels, int of_b,           \
                          int of_a) {                                                              \
    for (i64 i = 0; i < pixels; i++)                                                               \
      for (int c = 0; c < of_a + of_b; c++)                                                        \
        out[i * (of_a + of_b) + c] = c < of_a ? a[i * of_a + c] : b[i * of_b + c - of_a];          \
  }                                                                                                \
  VECTORISED static void spread_##T(T *out, const T *in, int channels, i64 pixels) {               \
    WITH_CHANNELS(channels, spread_by_##T, out, in, pixels);                                       \
  }                                                                                                \
  VECTORISED static void pick_##T(T *out, const T *in, int channels, int channel, i64 pixels) {    \
    WITH_CHANNELS(channels, pick_by_##T, out, in + channel, pixels);                               \
  }                                                                                                \
  VECTORISED static void join_##T(T *out, const T *a, int of_a, const T *b, int of_b,              \
                                  i64 pixels) {                                                    \
    if (of_b == 1 && of_a == 1)                                                                    \
      join_by_##T(out, a, b, pixels, 1, 1);                                                        \
    else if (of_b == 1)                                                                            \
      WITH_CHANNELS(of_a, join_by_##T, out, a, b, pixels, 1);                                      \
    else                                                                                           \
      join_by_##T(out, a, b, pixels, of_b, of_a);                                                  \
  }

DEFINE_LOOPS(u8)
DEFINE_LOOPS(u16)
DEFINE_LOOPS(u32)
DEFINE_LOOPS(u64)

#define BY_SIZE(size, name, ...)                                                                   \
  ((size) == 1   ? name##_u8(__VA_ARGS__)                                                          \
   : (size) == 2 ? name##_u16(__VA_ARGS__)                                                         \
   : (size) == 4 ? name##_u32(__VA_ARGS__)                                                         \
                 : name##_u64(__VA_ARGS__))

void fill_samples(int size, void *out, u64 bits, i64 samples) {
  BY_SIZE(size, fill, out, bits, samples);
}

void spread_channel(int size, void *out, const void *in, int channels, i64 pixels) {
  BY_SIZE(size, spread, out, in, channels, pixels);
}

void pick_channel(int size, void *out, const void *in, int channels, int channel, i64 pixels) {
  BY_SIZE(size, pick, out, in, channels, channel, pixels);
}

void join_channels(int size, void *out, const void *a, int a_channels, const void *b,
                   int b_channels, i64 pixels) {
  BY_SIZE(size, join, out, a, a_channels, b, b_channels, pixels);
}

// A loop over interleaved samples vectorises only if its strides are constants. Hence each is an
// inlined function, called once for every common channel count.
#include "base/common.h"
#include "cpu/loops.h"
#include <string.h>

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
  SHARED void interleave_by_##T(T *restrict out, const Part *parts, i64 pixels, int channels) {    \
    const T *in[NARROW_CHANNELS];                                                                  \
    for (int c = 0; c < channels; c++)                                                             \
      in[c] = parts[c].samples;                                                                    \
    for (i64 i = 0; i < pixels; i++)                                                               \
      for (int c = 0; c < channels; c++)                                                           \
        out[i * channels + c] = in[c][i];                                                          \
  }                                                                                                \
  VECTORISED static void spread_##T(T *out, const T *in, int channels, i64 pixels) {               \
    WITH_CHANNELS(channels, spread_by_##T, out, in, pixels);                                       \
  }                                                                                                \
  VECTORISED static void pick_##T(T *out, const T *in, int channels, int channel, i64 pixels) {    \
    WITH_CHANNELS(channels, pick_by_##T, out, in + channel, pixels);                               \
  }                                                                                                \
  VECTORISED static void interleave_##T(T *out, const Part *parts, int channels, i64 pixels) {     \
    WITH_CHANNELS(channels, interleave_by_##T, out, parts, pixels);                                \
  }                                                                                                \
  VECTORISED static void append_to_three_##T(T *restrict out, const T *a, const T *b,              \
                                             i64 pixels) {                                         \
    for (i64 i = 0; i < pixels; i++)                                                               \
      for (int c = 0; c < 4; c++)                                                                  \
        out[i * 4 + c] = c < 3 ? a[i * 3 + c] : b[i];                                              \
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

SHARED void move_each(u8 *restrict out, int out_step, const u8 *in, int in_step, i64 pixels,
                      int size) {
#pragma GCC unroll 4
  for (i64 i = 0; i < pixels; i++)
    memcpy(out + i * out_step, in + i * in_step, size);
}

// Copies pixels of `size` bytes, which stand that many bytes apart.
VECTORISED static void move_pixels(u8 *out, int out_step, const u8 *in, int in_step, i64 pixels,
                                   int size) {
#define MOVE(bytes) size == (bytes) ? move_each(out, out_step, in, in_step, pixels, bytes)
  MOVE(1)
      : MOVE(2)
      : MOVE(3) : MOVE(4) : MOVE(6) : MOVE(8) : MOVE(12) : MOVE(16) : MOVE(size) : (void)0;
}

void join_channels(int size, void *out, const Part *parts, int count, i64 pixels) {
  int channels = 0;
  for (int i = 0; i < count; i++)
    channels += parts[i].channels;
  if (channels == count)
    BY_SIZE(size, interleave, out, parts, channels, pixels);
  else if (channels == 4 && parts[0].channels == 3)
    BY_SIZE(size, append_to_three, out, parts[0].samples, parts[1].samples, pixels);
  else
    for (int i = 0, done = 0; i < count; done += parts[i++].channels * size)
      move_pixels((u8 *)out + done, channels * size, parts[i].samples, parts[i].channels * size,
                  pixels, parts[i].channels * size);
}

VECTORISED void reverse_pixels(int pixel_size, void *out, const void *in, i64 pixels) {
  const u8 *last = (const u8 *)in + (pixels - 1) * pixel_size;
  if (pixel_size == 1)
    move_each(out, 1, last, -1, pixels, 1);
  else if (pixel_size == 2)
    move_each(out, 2, last, -2, pixels, 2);
  else if (pixel_size == 4)
    move_each(out, 4, last, -4, pixels, 4);
  else if (pixel_size == 3 && pixels > 2) {
    // One wide move beats two exact ones, and the next pixel mends what it spoils.
    memcpy(out, last, 3);
    move_each((u8 *)out + 3, 3, last - 3, -3, pixels - 2, 4);
    memcpy((u8 *)out + 3 * (pixels - 1), in, 3);
  } else
    move_pixels(out, pixel_size, last, -pixel_size, pixels, pixel_size);
}

VECTORISED void copy_bytes(void *out, const void *in, i64 bytes) {
  i64 whole = bytes / 32 * 32;
  move_each(out, 32, in, 32, bytes / 32, 32);
  memcpy((u8 *)out + whole, (const u8 *)in + whole, bytes - whole);
}

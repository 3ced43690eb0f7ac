// How many bits are on in an image of any type, or in each channel of a narrow `bit` image if the
// result has a row for each. With the parameter `any`, counting may stop at the first.
#include "cpu/rows.h"
#include "ops/measures/counts.h"
#include "pixel/measures/channel_bits.h"

// Channels fall on the same bits every `channels` words.
SHARED void count_words(u64 *restrict counts, const u8 *row, i64 bits, int channels) {
  u64 own[NARROW_CHANNELS] = {0}, word;
  i64 words = bits / 64, at = 0;
#pragma GCC unroll 4
  for (; at + channels <= words; at += channels)
    for (int i = 0; i < channels; i++) {
      memcpy(&word, row + 8 * (at + i), 8);
      for (int c = 0; c < channels; c++)
        own[c] += __builtin_popcountll(word & channel_bits(c, channels, 64 * i));
    }
  for (int i = 0; 64 * at < bits; at++, i++) {
    word = 0;
    for (i64 byte = 0; byte < MIN(CEIL_DIV(bits - 64 * at, 8), 8); byte++)
      word |= (u64)row[8 * at + byte] << 8 * byte;
    word &= at < words ? ~0ULL : (1ULL << bits % 64) - 1;
    for (int c = 0; c < channels; c++)
      own[c] += __builtin_popcountll(word & channel_bits(c, channels, 64 * i));
  }
  for (int c = 0; c < channels; c++)
    counts[c] += own[c];
}

SHARED bool are_zeros(const u8 *bytes, i64 count) {
  return count && !*bytes && !memcmp(bytes, bytes + 1, count - 1);
}

VECTORISED static void count_band(Band *band) {
  Shape shape = band->task->inputs[0].shape;
  Reader reader = reader_new(band, 0, shape.width);
  i64 bits = (i64)row_samples(shape) * type_bits(shape.type);
  int channels = band->task->shape.height;
  bool any = parameter(band->task, "any");
  u64 counts[NARROW_CHANNELS] = {0};
  for (int y = band->first; y < band->end && !(any && counts[0]); y++) {
    const u8 *row = read_row(&reader, 0, y, shape.width);
    i64 skipped = any && are_zeros(row, bits / 8) ? bits / 8 : 0;
    WITH_FEW(count_words, channels, counts, row + skipped, bits - 8 * skipped);
  }
  for (int c = 0; c < channels; c++)
    __atomic_fetch_add((u64 *)band->context + c, counts[c], __ATOMIC_RELAXED);
}

static bool count_on(Task *task) {
  Shape shape = task->inputs[0].shape;
  u64 counts[NARROW_CHANNELS] = {0};
  bool done = run_in_bands(task, shape.height, row_samples(shape), 0, count_band, counts);
  receive_counts(task, counts);
  return done;
}

OPERATION(count_on, .fused_inputs = 1, .prologue_limit = 64, .whole_pixels = true, .to_host = true,
          .run_on_cpu = count_on);

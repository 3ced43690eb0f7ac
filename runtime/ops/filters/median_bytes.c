// Each column keeps a histogram of its high digits and, for each of those, one of its low digits. A
// window adds up those that it needs (Perreault and Hebert, 2007).
#include "ops/filters/median_bytes.h"

#include "cpu/band.h"
#include <string.h>

enum { DIGITS = 16, STRIP = 512 };

// Lane i counts the samples whose digit is less than i.
typedef u16 Counts __attribute__((vector_size(2 * DIGITS)));

typedef struct Columns {
  Counts *high, *low[DIGITS];
  int size, channels;
  u8 flip; // Makes a sample's bits sort as it does.
} Columns;

// The counts of one sample with the digit d start at DIGITS - 1 - d.
static const u16 STEPS[2 * DIGITS] = {[DIGITS] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

SHARED void count_digit(Counts *counts, int digit, bool enters) {
  Counts step;
  memcpy(&step, STEPS + DIGITS - 1 - digit, sizeof step);
  *counts = enters ? *counts + step : *counts - step;
}

VECTORISED static void count_row(Columns columns, const u8 *row, int count, bool enters) {
  for (i64 x = 0; x < count; x++) {
    u8 key = row[x * columns.channels] ^ columns.flip;
    count_digit(columns.high + x, key / DIGITS, enters);
    count_digit(columns.low[key / DIGITS] + x, key % DIGITS, enters);
  }
}

SHARED int digit_of_rank(const Counts *counts, u16 rank) {
  u16 digits = 0;
#pragma GCC unroll 1
  for (int i = 0; i < DIGITS; i++)
    digits += (*counts)[i] <= rank;
  return digits - 1;
}

// Moves a window's counts from one column to a later one, or adds them afresh if that is less work.
SHARED void move_window(Counts *window, const Counts *columns, int size, int from, int to) {
  Counts sum = {0};
  if (2 * (to - from) < size) {
    sum = *window;
    for (int x = from; x < to; x++)
      sum += columns[x + size] - columns[x];
  } else {
    for (int x = to; x < to + size; x++)
      sum += columns[x];
  }
  *window = sum;
}

VECTORISED static void find_medians(u8 *out, Columns columns, int count) {
  Counts high = {0}, low[DIGITS] = {0};
  int size = columns.size, low_at[DIGITS];
  u16 middle = size * size / 2, ranks[STRIP];
  u8 digits[STRIP];
  for (int x = 0; x < count; x++) {
    move_window(&high, columns.high, size, x ? x - 1 : -size, x);
    digits[x] = digit_of_rank(&high, middle);
    ranks[x] = middle - high[digits[x]];
  }
  for (int digit = 0; digit < DIGITS; digit++)
    low_at[digit] = -size;
  for (int x = 0; x < count; x++) {
    int digit = digits[x];
    move_window(&low[digit], columns.low[digit], size, low_at[digit], x);
    low_at[digit] = x;
    out[(i64)x * columns.channels] =
        (digit * DIGITS + digit_of_rank(&low[digit], ranks[x])) ^ columns.flip;
  }
}

static void median_band(Band *band) {
  Plane in = band->task->inputs[0].plane, out = band->task->out;
  int size = int_parameter(band->task, "size"), width = MIN(STRIP, out.shape.width) + size - 1;
  i64 bytes = (DIGITS + 1LL) * width * (i64)sizeof(Counts);
  Columns columns = {.high = band_scratch(band, bytes),
                     .size = size,
                     .channels = out.shape.channels,
                     .flip = type_is_signed(out.shape.type) ? 0x80 : 0};
  for (int digit = 0; digit < DIGITS; digit++)
    columns.low[digit] = columns.high + (digit + 1LL) * width;
  for (int x = 0; x < out.shape.width; x += STRIP)
    for (int channel = 0; channel < columns.channels; channel++) {
      int count = MIN(STRIP, out.shape.width - x);
      i64 first = (i64)x * columns.channels + channel;
      memset(columns.high, 0, bytes);
      for (int y = band->first + 1 - size; y < band->end; y++) {
        count_row(columns, ROW(u8, in, y + size - 1) + first, count + size - 1, true);
        if (y < band->first)
          continue;
        find_medians(ROW(u8, out, y) + first, columns, count);
        count_row(columns, ROW(u8, in, y) + first, count + size - 1, false);
      }
    }
}

bool median_of_bytes(Task *task) {
  return run_in_bands(task, task->shape.height, 16LL * row_samples(task->shape),
                      int_parameter(task, "size"), median_band, NULL);
}

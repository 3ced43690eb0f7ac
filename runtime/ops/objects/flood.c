// The flooding engine on the CPU.
#include "cpu/band.h"
#include "ops/objects/flood_rounds.h"
#include "pixel/objects/terrain.h"
#include <string.h>

// Empty words are skipped this many at a time.
enum { LEAP_WORDS = 64 };

typedef struct Sweeping {
  Flood flood;
  Sweep sweep;
  const u32 *from;
  u32 *to;
} Sweeping;

static void load_band(Band *band) {
  const Flood flood = *(const Flood *)band->context;
  for (int y = band->first; y < band->end; y++)
    for (u32 x = 0; x < flood.stride; x++)
      load_pixel(&flood, (int)x, y);
}

static bool load(const Task *task, const Flood *flood) {
  return run_in_bands(task, task->shape.height + 2, flood->stride, 0, load_band, flood);
}

static void store_band(Band *band) {
  const Flood flood = *(const Flood *)band->context;
  for (int y = band->first; y < band->end; y++)
    for (int x = 0; x < flood.out.shape.width; x++)
      store_pixel(&flood, x, y);
}

static bool store(const Task *task, const Flood *flood) {
  return run_in_bands(task, task->shape.height, flood->stride, 0, store_band, flood);
}

// Returns the pixels that are left.
SHARED u32 sweep_word(const Flood *flood, Sweep sweep, u32 first, u32 pixels) {
  u32 left = 0;
#define VISIT(name)                                                                                \
  for (; sweep == SWEEP_##name && pixels; pixels &= pixels - 1)                                    \
    left |= (u32)name(flood, first + trailing_zeros(pixels)) << trailing_zeros(pixels);
  SWEEPS(VISIT)
  return left;
}

SHARED bool is_empty(const u32 *words) {
  u32 any = 0;
  for (int i = 0; i < LEAP_WORDS; i++)
    any |= words[i];
  return !any;
}

// The band's rows are words.
VECTORISED static void sweep_band(Band *band) {
  const Sweeping own = *(const Sweeping *)band->context;
  u32 any_left = 0;
  for (int word = band->first, end = band->end; word < end; word++) {
    if (own.from == own.to && word % LEAP_WORDS == 0 && word + LEAP_WORDS <= end &&
        is_empty(own.from + word)) {
      word += LEAP_WORDS - 1;
      continue;
    }
    u32 first = (u32)word * WORD_PIXELS;
    u32 pixels =
        own.from ? own.from[word] : inside_row((int)MIN(own.flood.count - first, WORD_PIXELS), 0);
    any_left |= own.to[word] = pixels ? sweep_word(&own.flood, own.sweep, first, pixels) : 0;
  }
  if (any_left)
    note_life(&own.flood);
}

static bool sweep(const Task *task, const Flood *flood, Sweep which, const u32 *from, u32 *to) {
  // A front is thin, and seldom worth waking the threads for.
  int effort = which == SWEEP_cross_plateaus ? 1 : 4 * WORD_PIXELS;
  return run_in_bands(task, (int)CEIL_DIV(flood->count, WORD_PIXELS), effort, 0, sweep_band,
                      &(Sweeping){*flood, which, from, to});
}

static bool copy(void *host, const void *memory, i64 bytes) { return memcpy(host, memory, bytes); }

static bool flood(Task *task) { return run_flood(task, &(Flooder){load, sweep, copy, store, 1}); }

// From heights and markers of one type to their reconstruction by erosion, or `upside_down` by
// dilation. With a mask too, from heights and i32 markers to their watershed.
OPERATION(flood, .keep = true, .run_on_cpu = flood);

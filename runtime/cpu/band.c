#include "cpu/band.h"

#include "base/error.h"
#include "base/settings.h"
#include "base/threads.h"
#include <setjmp.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
  CACHE_LINE = 64,
  MIN_SAMPLES_PER_BAND = 1 << 16,
  BANDS_PER_THREAD = 4,
  ROWS_PER_OVERLAP = 8
};

typedef struct Running {
  Band band;              // First, so that a Band * is a Running *.
  void *volatile scratch; // Each allocation starts with a pointer to the one before.
  jmp_buf out_of_memory;
} Running;

typedef struct Split {
  Band whole;
  int count;
  void (*work)(Band *);
  atomic_bool *taken; // For each band.
} Split;

void *band_scratch(Band *band, i64 bytes) {
  Running *running = (Running *)band;
  void **memory = aligned_alloc(CACHE_LINE, CACHE_LINE + ROUND_UP(bytes, CACHE_LINE));
  if (!memory) {
    error_set("out of memory: the host cannot give %s", bytes_text((double)bytes).text);
    longjmp(running->out_of_memory, 1);
  }
  *memory = running->scratch;
  running->scratch = memory;
  return (u8 *)memory + CACHE_LINE;
}

static bool attempt(Running *running, void (*work)(Band *)) {
  if (setjmp(running->out_of_memory))
    return false;
  work(&running->band);
  return true;
}

// A thread starts at the same rows in every op, so they are often still in its core's cache.
static int take_band(const Split *split) {
  int index =
      (int)((i64)thread_index * split->count / MIN(split->count, settings.threads)) % split->count;
  while (split->taken[index] || atomic_exchange(&split->taken[index], true))
    index = (index + 1) % split->count;
  return index;
}

static bool run_band(void *context, int turn) {
  (void)turn;
  const Split *split = context;
  int index = take_band(split);
  Running running = {.band = split->whole};
  running.band.first = (int)((i64)split->whole.end * index / split->count);
  running.band.end = (int)((i64)split->whole.end * (index + 1) / split->count);
  bool done = attempt(&running, split->work);
  for (void **memory; (memory = running.scratch); free(memory))
    running.scratch = *memory;
  return done;
}

bool run_in_bands(const Task *task, int rows, i64 samples_per_row, int overlap,
                  void (*work)(Band *), const void *context) {
  // Several bands a thread even out the load, as long as their overlap stays small.
  i64 per_thread = rows / ((i64)settings.threads * ROWS_PER_OVERLAP * MAX(overlap, 1));
  i64 count = MIN(settings.threads * CLAMP(per_thread, 1, BANDS_PER_THREAD),
                  rows * samples_per_row / MIN_SAMPLES_PER_BAND);
  count = CLAMP(count, 1, rows);
  atomic_bool taken[MAX_THREADS * BANDS_PER_THREAD];
  memset(taken, 0, count);
  Split split = {{task, context, 0, rows}, (int)count, work, taken};
  return parallel_for(split.count, run_band, &split);
}

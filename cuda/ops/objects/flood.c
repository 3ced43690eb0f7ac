#include "cuda/launch.h"
#include "ops/objects/flood_rounds.h"

enum { BLOCK = 256, MOST_WORDS = 128, BLOCKS_PER_MULTIPROCESSOR = 16, STEPS_PER_READ = 8 };

#define SWEEP_KERNEL(name) "sweep_" #name,
static const char *const SWEEP_KERNELS[] = {SWEEPS(SWEEP_KERNEL)};

// Ends the arguments with `sets`, if there are any.
static bool run(const char *kernel, Grid grid, const Flood *flood, const void *const sets[3]) {
  return launch(&(Launch){
      .file = "objects/flood.cu",
      .kernel = kernel,
      .constants = {{"WATERSHED", flood->watershed},
                    {"WIDE", flood->wide},
                    {"CONNECTIVITY", flood->connectivity},
                    {"BLOCK", BLOCK},
                    {"MOST_WORDS", MOST_WORDS}},
      .grid = grid,
      .arguments = {flood, sets[0], sets[1], sets[2]},
  });
}

static bool load(const Task *task, const Flood *flood) {
  return run("load_flood", cover(flood->stride, task->shape.height + 2), flood,
             (const void *[3]){0});
}

static bool store(const Task *task, const Flood *flood) {
  return run("store_flood", cover(task->shape.width, task->shape.height), flood,
             (const void *[3]){0});
}

static bool sweep(__attribute__((unused)) const Task *task, const Flood *flood, Sweep which,
                  const u32 *from, u32 *to) {
  i64 words = CEIL_DIV(flood->count, WORD_PIXELS);
  // A block takes many words of a set, which may be sparse, as long as the GPU stays full. With
  // more, the rows that are in work at once would outgrow the cache.
  i64 share = from ? words / ((i64)gpu.multiprocessors * BLOCKS_PER_MULTIPROCESSOR) : 0;
  u32 block_words = CLAMP(share, BLOCK / WORD_PIXELS, MOST_WORDS);
  return run(SWEEP_KERNELS[which], (Grid){{.x = CEIL_DIV(words, block_words)}, {.x = BLOCK}}, flood,
             (const void *[]){&from, &to, &block_words});
}

static bool flood(Task *task) {
  return run_flood(task, &(Flooder){load, sweep, gpu_read, store, STEPS_PER_READ});
}

CUDA_SCHEDULE(flood, flood);

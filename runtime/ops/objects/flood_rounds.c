#include "ops/objects/flood_rounds.h"

typedef struct Rounds {
  Task *task;
  const Flooder *flooder;
  Flood flood;
  u32 *roots, *passes, *unfinished; // Sets.
  bool failed;                      // Nothing more runs, and nothing is live.
} Rounds;

static void *array(Rounds *rounds, i64 bytes) {
  void *memory = rounds->failed ? NULL : task_scratch(rounds->task, bytes);
  rounds->failed = !memory;
  return memory;
}

static void prepare(Rounds *rounds) {
  const Task *task = rounds->task;
  Flood *flood = &rounds->flood;
  *flood = (Flood){.heights = task->inputs[0].plane,
                   .markers = task->inputs[1].plane,
                   .mask = task->inputs[task->input_count - 1].plane,
                   .out = task->out,
                   .watershed = task->input_count == 3,
                   .wide = task->inputs[0].shape.type == TYPE_f64,
                   .upside_down = int_parameter(task, "upside_down"),
                   .connectivity = int_parameter(task, "connectivity"),
                   .stride = task->shape.width + 2};
  flood->count = flood->stride * (task->shape.height + 2);
  i64 bytes = (i64)sizeof(u32) * flood->count;
  i64 set_bytes = (i64)sizeof(u32) * CEIL_DIV(flood->count, WORD_PIXELS);
  flood->keys = array(rounds, bytes << flood->wide);
  flood->parents = array(rounds, bytes);
  flood->passes = array(rounds, bytes);
  flood->targets = array(rounds, bytes);
  flood->ways = array(rounds, flood->count);
  if (flood->watershed)
    flood->steps = array(rounds, bytes);
  else
    flood->levels = array(rounds, bytes << flood->wide);
  flood->last_live_sweep = array(rounds, sizeof(u32));
  flood->next_front = rounds->roots = array(rounds, set_bytes);
  rounds->passes = array(rounds, set_bytes);
  rounds->unfinished = array(rounds, set_bytes);
}

static void sweep(Rounds *rounds, Sweep which, const u32 *from, u32 *to) {
  rounds->flood.sweep++;
  rounds->failed =
      rounds->failed || !rounds->flooder->sweep(rounds->task, &rounds->flood, which, from, to);
}

// Whether the last sweep was.
static bool is_live(Rounds *rounds) {
  u32 last = 0;
  rounds->failed =
      rounds->failed || !rounds->flooder->read(&last, rounds->flood.last_live_sweep, sizeof last);
  return !rounds->failed && last == rounds->flood.sweep;
}

static void count_steps(Rounds *rounds) {
  Flood *flood = &rounds->flood;
  u32 *front = rounds->passes;
  sweep(rounds, SWEEP_find_shores, NULL, front);
  for (flood->step = 1; flood->step < MAX_STEPS; flood->step++) {
    sweep(rounds, SWEEP_cross_plateaus, front, front);
    u32 *emptied = front;
    front = flood->next_front, flood->next_front = emptied;
    if (flood->step % rounds->flooder->steps_per_read == 0 && !is_live(rounds))
      break;
  }
}

// Points these pixels at their roots, and keeps the dry roots among them. False if there are none.
static bool end_round(Rounds *rounds, const u32 *joined) {
  sweep(rounds, SWEEP_shortcut, joined, rounds->unfinished);
  while (is_live(rounds))
    sweep(rounds, SWEEP_shortcut, rounds->unfinished, rounds->unfinished);
  sweep(rounds, SWEEP_retire, joined, rounds->roots);
  return is_live(rounds);
}

bool run_flood(Task *task, const Flooder *flooder) {
  Rounds rounds = {.task = task, .flooder = flooder};
  prepare(&rounds);
  if (rounds.failed || !flooder->load(task, &rounds.flood))
    return false;
  if (rounds.flood.watershed)
    count_steps(&rounds);
  sweep(&rounds, SWEEP_descend, NULL, rounds.passes);
  for (const u32 *joined = NULL; end_round(&rounds, joined); joined = rounds.roots) {
    sweep(&rounds, SWEEP_offer_pass, rounds.passes, rounds.passes);
    sweep(&rounds, SWEEP_choose, rounds.roots, rounds.roots);
    sweep(&rounds, SWEEP_join, rounds.roots, rounds.roots);
  }
  return !rounds.failed && flooder->store(task, &rounds.flood);
}

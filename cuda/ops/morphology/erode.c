// Tile sizes for the kernels in cuda/kernels/morphology.
#include "cuda/ops/tile.h"
#include "ops/morphology/window.h"

enum { MAX_GROUP = 16 };

// As CELL in cell.cuh.
static int cell_samples(Type type) { return type == TYPE_bit ? 32 : MIN(8, 128 / type_bits(type)); }

// The largest group that a slide over this reach allows.
static int group_for(int reach) {
  int group = MAX_GROUP;
  while (group > reach + 2)
    group /= 2;
  return group;
}

// A kernel that can fold in a second input is given the first again when there is none.
static const Program *earlier_result(const Task *task) {
  return &task->inputs[task->input_count - 1].program;
}

static bool erode_rect(Task *task) {
  enum { THREADS = 128, ROWS = 16, SPAN = 16 };
  Window window;
  window_of(task, &window);
  Shape shape = task->shape;
  int cell = cell_samples(shape.type), unit = SPAN * MIN(shape.channels, NARROW_CHANNELS);
  int room = THREADS * cell - (cell - 1) - window.reach_x * shape.channels;
  // Rows of a tile that start on a sector are cheaper to write.
  int aligned = unit % 32 && room >= 8 * unit ? 2 * unit : unit, widest = room / aligned * aligned;
  int tile_samples =
      ROUND_UP(CEIL_DIV(row_samples(shape), CEIL_DIV(row_samples(shape), widest)), aligned);
  int columns = CEIL_DIV(row_samples(shape), tile_samples);
  return launch(&(Launch){
      .file = "morphology/rect.cu",
      .kernel = "erode_rect",
      .constants = {{"THREADS", THREADS},
                    {"ROWS", ROWS},
                    {"BLOCKS", 4},
                    {"GROUP_X", group_for(window.reach_x)},
                    {"GROUP_Y", group_for(window.reach_y)}},
      .grid = one_block_per_tile(columns, CEIL_DIV(shape.height, ROWS), THREADS),
      .arguments = {&task->inputs[0].shape, window.stages, &columns, &tile_samples},
      .reads = {&task->inputs[0].program},
      .writes = task,
  });
}

static bool erode_line(Task *task) {
  Window window;
  window_of(task, &window);
  Shape shape = task->shape;
  int cell = cell_samples(shape.type), write = MAX(cell, task->out.shape.type == TYPE_bit ? 8 : 1);
  bool vertical = window.reach_y > 0;
  int step = vertical ? window.step_y : window.step_x * shape.channels;
  bool aligned = (vertical || step % write == 0) && (i64)window.left * shape.channels % cell == 0;
  int count = aligned ? group_for(window.reach_x + window.reach_y) : 1;
  count = count < 4 ? 1 : count < MAX_GROUP || write > cell ? 4 : MAX_GROUP;
  i64 length = vertical ? shape.height : row_samples(shape);
  i64 starts = count == 1 ? length : CEIL_DIV(length, (i64)step * count) * step;
  return launch(&(Launch){
      .file = "morphology/line.cu",
      .kernel = "erode_line",
      .constants = {{"VERTICAL", vertical}, {"COUNT", count}, {"ALIGNED", aligned}},
      .grid = vertical ? cover(CEIL_DIV(row_samples(shape), write), starts)
                       : cover(CEIL_DIV(starts, write), shape.height),
      .arguments = {&task->inputs[0].shape, window.stages, &step},
      .reads = {&task->inputs[0].program},
      .writes = task,
      .unaligned = !aligned,
  });
}

static bool erode_chords(Task *task) {
  enum { THREADS = 256, COLUMNS = 128, MIN_ROWS = 8, NEAR = 32 };
  Window window;
  window_of(task, &window);
  if (!window.stages[0].taps)
    window.moves[window.stages[0].end++] = (Move){.kind = TAP};
  Shape shape = task->shape;
  int key_size = MAX(type_size(shape.type), 4), layers = key_size / type_size(shape.type);
  int across = window.reach_x > NEAR ? 2 * NEAR : NEAR,
      down = ROUND_UP(MAX(window.reach_y, NEAR), 16);
  int pitch = COLUMNS + MIN(across * shape.channels, 512 / key_size) + cell_samples(shape.type);
  int rows = 64, columns = CEIL_DIV(row_samples(shape), COLUMNS);
  // Room for two blocks, unless their tiles would be mostly halo.
  while (rows > MIN_ROWS &&
         (rows + down) * pitch * key_size > gpu.shared_limit / (2 * rows > down ? 2 : 1))
    rows /= 2;
  return launch(&(Launch){
      .file = "morphology/chords.cu",
      .kernel = "erode_chords",
      .constants = {{"THREADS", THREADS},
                    {"ROWS", rows},
                    {"COLUMNS", COLUMNS},
                    {"PITCH", pitch},
                    {"FOLD", task->input_count > 1}},
      .grid = one_block_per_tile(columns, CEIL_DIV(shape.height, rows * layers), THREADS),
      .shared = (rows + window.reach_y) * pitch * key_size,
      .arguments = {&task->inputs[0].shape, &window, &columns},
      .reads = {&task->inputs[0].program, earlier_result(task)},
      .writes = task,
  });
}

// As in small.cu.
typedef struct Chord {
  int x, y, length, inner;
} Chord;

static void nest_chords(Chord *chords, const Box *boxes, int count) {
  for (int i = 0; i < count; i++) {
    Chord chord = {boxes[i].x, boxes[i].y, boxes[i].width, -1};
    for (int j = 0; j < i; j++)
      if (chords[j].x >= chord.x && chords[j].x + chords[j].length <= chord.x + chord.length)
        chord.inner = j;
    chords[i] = chord;
  }
}

static bool erode_small(Task *task) {
  enum { THREADS = 128, WARPS = THREADS / 32 };
  const Passes *passes = passes_of(task);
  Chord chords[MAX_BOXES];
  Shape shape = task->shape;
  Stage stage = passes->stages[0];
  int count = passes->box_count, cell = cell_samples(shape.type);
  int lead = (int)((i64)stage.left * shape.channels & (cell - 1));
  int halo = CEIL_DIV(lead + stage.reach_x * shape.channels, cell);
  nest_chords(chords, passes->boxes, count);
  int per_write = MAX(8 / cell, 2), lanes = (32 - halo) / per_write * per_write;
  bool tall = stage.reach_y > 16;
  i64 across = CEIL_DIV(row_samples(shape), lanes * cell);
  // Long strips spread the cost of their halo, and short ones keep a small image's GPU busy.
  int longest = tall ? 128 : 8 * CLAMP(stage.reach_y, 2, 8);
  int rows = (int)CLAMP(CEIL_DIV(across * shape.height, 16L * gpu.multiprocessors), 8, longest);
  int columns = (int)CEIL_DIV(across, WARPS);
  return launch(&(Launch){
      .file = "morphology/small.cu",
      .kernel = "erode_small",
      .constants =
          {{"THREADS", THREADS},
           {"HEIGHT", MAX(stage.reach_y + 1, 2)},
           // Where it may take more registers, the compiler starts an epilogue's reads sooner.
           {"BLOCKS", task->epilogue.source_count > 0},
           {"LEAD", lead},
           {"HALO", halo},
           {"LANES", lanes},
           {"AHEAD", tall ? 2 : 4}},
      .table = {"CHORDS", &chords->x, count * (int)(sizeof *chords / sizeof(int))},
      .grid = one_block_per_tile(columns, CEIL_DIV(shape.height, rows), THREADS),
      .arguments = {&task->inputs[0].shape, &stage, &columns, &rows},
      .reads = {&task->inputs[0].program},
      .writes = task,
  });
}

static bool erode_bits(Task *task) {
  enum { EACH = 16, RESIDENT_THREADS = 1280 };
  Window window;
  window_of(task, &window);
  const Program *source = &task->inputs[0].program;
  int rows = window.reach_y <= 48 ? 128 : 256, threads = 32 * rows / EACH;
  int tile_words = 32 - CEIL_DIV(window.reach_x * task->shape.channels, 32),
      tile_rows = rows - window.reach_y;
  int columns = CEIL_DIV(row_samples(task->shape), 32 * tile_words);
  bool taps = false, near = true;
  for (int i = 0; i < window.stages[window.stage_count - 1].end; i++) {
    Move move = window.moves[i];
    taps |= move.kind == TAP;
    near &= move.kind == GROW_Y || move.offsets[0] * task->shape.channels < 32;
  }
  return launch(&(Launch){
      .file = "morphology/bits.cu",
      .kernel = "erode_bits",
      .constants = {{"THREADS", threads},
                    {"ROWS", rows},
                    {"BLOCKS", RESIDENT_THREADS / threads},
                    {"TAPS", taps},
                    {"NEAR", near},
                    {"PLAIN_INPUT", source->length == 1},
                    {"FOLD", task->input_count > 1}},
      .grid = one_block_per_tile(columns, CEIL_DIV(task->shape.height, tile_rows), threads),
      .shared = (rows + window.reach_y) * 32 * (int)sizeof(u32),
      .arguments = {&task->inputs[0].shape, &window, &columns, &tile_words, &tile_rows},
      .reads = {source, earlier_result(task)},
      .writes = task,
      .unaligned = true,
  });
}

CUDA_SCHEDULE(erode_rect, erode_rect);
CUDA_SCHEDULE(erode_line, erode_line);
CUDA_SCHEDULE(erode_chords, erode_chords);
CUDA_SCHEDULE(erode_small, erode_small);
CUDA_SCHEDULE(erode_bits, erode_bits);

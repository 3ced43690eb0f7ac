// The labelling engine. Tiles of TILE_COLUMNS x TILE_ROWS words grow their trees in shared memory.
// After that only the tiles' roots take part, which `roots` marks word by word.
#include "lanes.cuh"
#include "pixel/objects/forest.h"

constexpr int TILE_WORDS = TILE_COLUMNS * TILE_ROWS;
constexpr int SLOT_BITS = slot_bits(LINKED), TILE_RUNS = TILE_WORDS << SLOT_BITS;

// Tells the compiler what the constants say.
SHARED void specialise(Forest &forest) {
  forest.linked = LINKED, forest.slot_bits = SLOT_BITS, forest.left = forest.top = 0;
  forest.on_chip = false;
  forest.seeds = WEIGHED ? (Seeds)MAX(forest.seeds, SEEDS_ALL) : SEEDS_NONE;
}

// A block for each tile, and a thread for each word.
KERNEL __launch_bounds__(TILE_WORDS) grow_tiles(Forest forest, Census census) {
  __shared__ u32 parents[TILE_RUNS], weights[WEIGHED ? TILE_RUNS : 1];
  specialise(forest);
  u32 across = CEIL_DIV(forest.columns, TILE_COLUMNS);
  Forest tile = forest;
  tile.left = blockIdx.x % across * TILE_COLUMNS, tile.top = blockIdx.x / across * TILE_ROWS;
  tile.columns = TILE_COLUMNS, tile.words = TILE_WORDS;
  tile.parents = parents, tile.weights = weights, tile.on_chip = true;
  int x = tile.left + threadIdx.x % TILE_COLUMNS, y = tile.top + threadIdx.x / TILE_COLUMNS;
  bool inside = x < forest.columns && y < forest.pixels.shape.height;
  auto near = [&](int back, int up) {
    bool exists = inside && x - back >= tile.left && y - up >= tile.top;
    return exists ? word_at(&tile, x - back, y - up) : Word{};
  };
  Word word = near(0, 0), before = near(1, 0), above = near(0, 1), diagonal = near(1, 1);

  Touches rest = plant(&tile, word, above, x, y);
  __syncthreads();
  join_earlier(&tile, word, before, above, diagonal, rest);
  __syncthreads();
  u32 roots = settle(&tile, word.first_run, slots_of(word));
  __syncthreads();
  if (!inside)
    return;

  u32 number = word_number(&forest, x, y);
  census.roots[number] = roots;
  for (int slot = 0; slot < count_bits(word.starts); slot++) {
    u32 root = root_of(&tile, word.first_run + slot), at = root >> SLOT_BITS;
    u32 root_word =
        word_number(&forest, tile.left + at % TILE_COLUMNS, tile.top + at / TILE_COLUMNS);
    u32 run = (number << SLOT_BITS) + slot;
    PARENT(&forest, run) = (root_word << SLOT_BITS) + slot_of(&tile, root);
    if (WEIGHED && roots >> slot & 1)
      WEIGHT(&forest, run) = WEIGHT(&tile, root);
  }
}

// A block for each tile: a thread for each pixel of its top edge, then one for each of its left.
KERNEL join_tiles(Forest forest, Census) {
  specialise(forest);
  u32 across = CEIL_DIV(forest.columns, TILE_COLUMNS);
  int left = blockIdx.x % across * TILE_COLUMNS, top = blockIdx.x / across * TILE_ROWS;
  int down = (int)threadIdx.x - TILE_COLUMNS * WORD_PIXELS, pixel = threadIdx.x % WORD_PIXELS;
  int x = down < 0 ? left + threadIdx.x / WORD_PIXELS : left, y = top + MAX(down, 0);
  if (x >= forest.columns || y >= forest.pixels.shape.height)
    return;
  auto near = [&](int back, int up) { return word_at(&forest, x - back, y - up); };
  if (down < 0 && y > 0) {
    Word word = near(0, 0), above = near(0, 1);
    Touches all = touches_of(&forest, word, above);
    join_above(&forest, word, above, {all.up & 1U << pixel, all.up_right & 1U << pixel});
  }
  if (down >= 0 && x > 0)
    join_left(&forest, near(0, 0), near(1, 0));
  if ((down >= 0 || pixel == 0 && x > left) && x > 0 && y > 0)
    join_corner(&forest, near(0, 0), near(1, 0), near(0, 1), near(1, 1));
}

KERNEL settle_words(Forest forest, Census census) {
  specialise(forest);
  u32 number = thread_x();
  if (number < forest.words)
    settle(&forest, number << SLOT_BITS, census.roots[number]);
}

KERNEL select_heavy(Forest forest, Census, Plane out) {
  specialise(forest);
  int x = thread_x(), y = thread_y();
  if (x < forest.columns && y < out.shape.height)
    ROW(u32, out, y)[x] = heavy_pixels(&forest, x, y);
}

// A block for each group. Leaves the group's own count in before_group.
KERNEL __launch_bounds__(GROUP_WORDS) count_roots(Forest forest, Census census) {
  specialise(forest);
  u32 number = thread_x();
  bool inside = number < forest.words;
  u32 roots = inside ? settle(&forest, number << SLOT_BITS, census.roots[number]) : 0;
  u32 before = sum_before_thread(count_bits(roots));
  if (inside)
    census.roots[number] = roots, census.before_word[number] = before;
  if (threadIdx.x == GROUP_WORDS - 1)
    census.before_group[blockIdx.x] = before + count_bits(roots);
}

// One block.
KERNEL __launch_bounds__(GROUP_WORDS) sum_groups(Forest forest, Census census) {
  u32 groups = CEIL_DIV(forest.words, GROUP_WORDS), share = CEIL_DIV(groups, GROUP_WORDS);
  u32 first = threadIdx.x * share, end = MIN(first + share, groups), sum = 0;
  for (u32 group = first; group < end; group++)
    sum += census.before_group[group];
  sum = sum_before_thread(sum);
  for (u32 group = first; group < end; group++) {
    u32 count = census.before_group[group];
    census.before_group[group] = sum;
    sum += count;
  }
  if (threadIdx.x == GROUP_WORDS - 1)
    *census.total = sum;
}

// A block looks up the runs of PAINT_WORDS words, a word to a thread, and then writes their pixels,
// four to a thread.
KERNEL __launch_bounds__(PAINT_WORDS) paint_labels(Forest forest, Census census, Plane out) {
  constexpr int QUADS = WORD_PIXELS / 4;
  __shared__ u32 labels[PAINT_WORDS][(1 << MASK_SLOT_BITS) + 1];
  __shared__ uint4 words[PAINT_WORDS];
  specialise(forest);
  u32 number = MIN((u32)thread_x(), forest.words - 1);
  u32 x = number % forest.columns, y = number / forest.columns;
  Word word = word_at(&forest, x, y);
  words[threadIdx.x] = make_uint4(word.links.on, word.starts, x * WORD_PIXELS, y);
  for (int slot = 0; slot < count_bits(word.starts); slot++)
    labels[threadIdx.x][slot + 1] = label_of(&forest, census, word.first_run + slot);
  __syncwarp();

  int lane = threadIdx.x % 32, first = lane % QUADS * 4;
#pragma unroll
  for (int step = 0; step < QUADS; step++) {
    int owner = threadIdx.x - lane + step * 32 / QUADS + lane / QUADS;
    auto [on, starts, left, row] = words[owner];
    Run<TYPE_u32, 4> quad = {};
#pragma unroll
    for (int i = 0; i < 4; i++)
      if (on >> first >> i & 1)
        quad.set(i, labels[owner][count_bits(starts << (31 - first - i))]);
    if (left + first < out.shape.width)
      store(out, left + first, row, quad);
  }
}

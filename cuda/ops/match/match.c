#include "cuda/launch.h"
#include "pixel/match/search.h"

enum {
  WARP = 32,
  THREADS = 128,
  MAX_THREADS = 1024,
  STEP_SHIFT = 3,
  GROUPS_PER_WARP = 4,
  FEWEST_WARPS = 24, // For each multiprocessor.
  MOST_WARPS = 128,
  MOST_TILES = 4,
  TILE_QUERIES = 16,
  MAX_SHARED_BITS = 4096,
  SCRATCH_BYTES = 128 << 20,
};

// Small groups cost many minima. Large ones cost many rows to measure again, and may leave too few
// warps to keep the memory busy.
static int group_shift(int queries, int rows, int k, int bits) {
  i64 turns = (i64)CEIL_DIV(queries, MOST_TILES * TILE_QUERIES) * rows / GROUPS_PER_WARP;
  int shift = STEP_SHIFT;
  while ((i64)k * CEIL_DIV(bits, 256) << (2 * shift + 2) < rows &&
         turns >> (shift + 1) >= (i64)FEWEST_WARPS * gpu.multiprocessors)
    shift++;
  return shift;
}

static bool find_minima(const MatchSearch *search) {
  int queries = search->queries.shape.height, bits = search->bits;
  int tiles = queries <= TILE_QUERIES ? 1 : MOST_TILES;
  int batches = CEIL_DIV(queries, tiles * TILE_QUERIES);
  int turns = CEIL_DIV(search->groups, GROUPS_PER_WARP);
  int warps = MOST_WARPS * gpu.multiprocessors;
  int spans = CEIL_DIV(turns, CEIL_DIV(turns, CEIL_DIV(warps, batches)));
  return launch(&(Launch){
      .file = "match/minima.cu",
      .kernel = "group_minima",
      .constants = {{"TILES", tiles},
                    {"WORDS", bits <= 256 ? 2 : 4},
                    {"ONE_SLAB", bits <= 512},
                    {"STEP_ROWS", 1 << STEP_SHIFT},
                    {"THREADS", THREADS}},
      .grid = {.blocks.x = CEIL_DIV(batches * spans, THREADS / WARP), .threads.x = THREADS},
      .arguments = {search, &spans},
  });
}

static bool find_nearest(const MatchSearch *search) {
  int queries = search->queries.shape.height, lanes = 1, threads = WARP;
  while (lanes < WARP && lanes * 128 < search->bits)
    lanes *= 2;
  // A warp is the most frugal, as long as there are queries enough to fill the GPU.
  while (threads < MAX_THREADS && threads * 4LL < search->distances.stride * lanes &&
         (i64)threads * queries < (i64)gpu.multiprocessors * MAX_THREADS)
    threads *= 2;
  bool counts_fit = !search->counts.stride;
  return launch(&(Launch){
      .file = "match/nearest.cu",
      .kernel = "nearest",
      .constants = {{"LANES", lanes}, {"COUNTS_FIT", counts_fit}},
      .grid = {.blocks.x = queries, .threads.x = threads},
      .shared = counts_fit ? (search->bits + 1) * (int)sizeof(u32) : 0,
      .arguments = {search},
  });
}

static Plane rows_of(Plane plane, int first, int most) {
  plane.data = ROW(u8, plane, first);
  plane.shape.height = MIN(plane.shape.height - first, most);
  return plane;
}

#define EACH_LIST(X) X(minima) X(best_groups) X(distances) X(best_rows) X(counts)

static bool match(Task *task) {
  Plane queries = task->inputs[0].plane, train = task->inputs[1].plane;
  int k = task->shape.width, bits = descriptor_bits(train.shape), rows = train.shape.height;
  int shift = group_shift(queries.shape.height, rows, k, bits), groups = CEIL_DIV(rows, 1 << shift);
  bool sifts = groups > k;
  MatchSearch search = {.train = train,
                        .bits = bits,
                        .k = k,
                        .group_shift = shift,
                        .groups = groups,
                        .minima.stride = sifts ? groups : 0,
                        .best_groups.stride = sifts ? k : 0,
                        .distances.stride = sifts ? k << shift : rows,
                        .best_rows.stride = k,
                        .counts.stride = bits > MAX_SHARED_BITS ? bits + 1 : 0};
  i64 bytes = 0;
#define MEASURE(list)                                                                              \
  search.list.stride = ROUND_UP(search.list.stride, 8);                                            \
  bytes += search.list.stride * (i64)sizeof *search.list.items;
  EACH_LIST(MEASURE)

  i64 room = MIN(SCRATCH_BYTES, pool_limit() / 4), height = queries.shape.height;
  int batch = (int)CEIL_DIV(height, CEIL_DIV(height, MAX(room / bytes, 1)));
  u8 *scratch = task_scratch(task, batch * bytes);
  if (!scratch)
    return false;
#define PLACE(list)                                                                                \
  search.list.items = (void *)scratch;                                                             \
  scratch += batch * search.list.stride * (i64)sizeof *search.list.items;
  EACH_LIST(PLACE)

  for (int first = 0; first < height; first += batch) {
    search.queries = rows_of(queries, first, batch);
    search.out = rows_of(task->out, first, batch);
    if ((sifts && !find_minima(&search)) || !find_nearest(&search))
      return false;
  }
  return true;
}

CUDA_SCHEDULE(match, match);

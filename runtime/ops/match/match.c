// A tile of train rows is turned on its side, so that a vector holds one word of several rows, and
// then meets many queries. Each query keeps its best in a heap. Few queries share out the train
// rows instead, with a heap for each part.
#include "base/settings.h"
#include "cpu/band.h"
#include "pixel/match/search.h"
#include <string.h>

enum {
  STRIP = 32, // Rows whose sums stay in registers.
  TILE_BYTES = 16 << 10,
  QUERIES_AT_ONCE = 256,
  HEAP_BYTES_AT_ONCE = 1 << 20,
  MIN_QUERIES_PER_THREAD = 32,
  MIN_ROWS_PER_KEY = 64,
};

// The distance in the high half and the row in the low: the lesser key is the better match.
typedef u64 Key;

typedef struct Tile {
  u64 *words; // [strip][word][row of the strip]
  int depth;  // Words in a row.
  int first, count;
} Tile;

// Puts `key` in the place of the greatest, which is the first.
static void replace_worst(Key *heap, int size, Key key) {
  i64 hole = 0;
  for (i64 child; (child = 2 * hole + 1) < size; hole = child) {
    child += child + 1 < size && heap[child + 1] > heap[child];
    if (heap[child] <= key)
      break;
    heap[hole] = heap[child];
  }
  heap[hole] = key;
}

static void offer(Key *heap, int size, Key key) {
  if (key < heap[0])
    replace_worst(heap, size, key);
}

static void write_sorted(Match *out, Key *heap, int size) {
  while (size--) {
    out[size] = (Match){(i32)heap[0], (i32)(heap[0] >> 32)};
    replace_worst(heap, size, heap[size]);
  }
}

static void copy_row(u64 *to, i64 stride, const u64 *row, int bits) {
  int last = (bits - 1) / 64;
  for (int i = 0; i < last; i++)
    to[i * stride] = row[i];
  to[last * stride] = row[last] & ~0ULL >> (-bits & 63);
}

static void fill_tile(const Tile *tile, Plane train) {
  int bits = descriptor_bits(train.shape);
  for (int i = 0; i < ROUND_UP(tile->count, STRIP); i++)
    copy_row(tile->words + (i64)(i - i % STRIP) * tile->depth + i % STRIP, STRIP,
             ROW(u64, train, tile->first + MIN(i, tile->count - 1)), bits);
}

// LANES rows at a time: as many as there are registers for their sums.
#define DEFINE_SCAN(name, LANES)                                                                   \
  static void name(const Tile *tile, const u64 *query, Key *heap, int k) {                         \
    for (int row = 0; row < tile->count; row += (LANES)) {                                         \
      const u64 *words = tile->words + (i64)(row & -STRIP) * tile->depth + (row & (STRIP - 1));    \
      i64 sums[LANES] = {0}, worst = (i64)(heap[0] >> 32), better = 0;                             \
      for (i64 word = 0; word < tile->depth; word++)                                               \
        for (int i = 0; i < (LANES); i++)                                                          \
          sums[i] += __builtin_popcountll(query[word] ^ words[word * STRIP + i]);                  \
      for (int i = 0; i < (LANES); i++)                                                            \
        better |= sums[i] - worst;                                                                 \
      for (int i = 0; better < 0 && i < MIN(LANES, tile->count - row); i++)                        \
        offer(heap, k, (Key)sums[i] << 32 | (tile->first + row + i));                              \
    }                                                                                              \
  }

VECTORISED DEFINE_SCAN(scan_by_words, 8)

#ifdef __x86_64__
    // Counting bits in vectors belongs to no level that VECTORISED could name.
    __attribute__((target("avx512vpopcntdq"))) DEFINE_SCAN(scan_by_vectors, STRIP)
#define SCAN (__builtin_cpu_supports("avx512vpopcntdq") ? scan_by_vectors : scan_by_words)
#else
#define SCAN scan_by_words
#endif

        typedef struct Scanner {
  Plane queries, train;
  int k, tile_rows;
  Tile tile;
  u64 *own;
} Scanner;

static Scanner scanner_new(Band *band) {
  const Task *task = band->task;
  Scanner scanner = {task->inputs[0].plane, task->inputs[1].plane, .k = task->shape.width};
  int depth = CEIL_DIV(descriptor_bits(scanner.train.shape), 64);
  i64 bytes = depth * (i64)sizeof(u64);
  scanner.tile_rows = (int)ROUND_UP(TILE_BYTES / bytes, STRIP);
  scanner.tile = (Tile){band_scratch(band, scanner.tile_rows * bytes), .depth = depth};
  scanner.own = band_scratch(band, bytes);
  return scanner;
}

// Fills a heap for each of `count` queries from the train rows first_row..end_row-1.
static void search(Scanner *scanner, Key *heaps, int first, int count, int first_row, int end_row) {
  Tile *tile = &scanner->tile;
  int k = scanner->k;
  memset(heaps, 0xFF, (i64)count * k * sizeof(Key));
  for (tile->first = first_row; tile->first < end_row; tile->first += tile->count) {
    tile->count = MIN(scanner->tile_rows, end_row - tile->first);
    fill_tile(tile, scanner->train);
    for (int i = 0; i < count; i++) {
      copy_row(scanner->own, 1, ROW(u64, scanner->queries, first + i),
               descriptor_bits(scanner->queries.shape));
      SCAN(tile, scanner->own, heaps + (i64)i * k, k);
    }
  }
}

static void search_for_queries(Band *band) {
  Scanner scanner = scanner_new(band);
  i64 k = scanner.k, heap_bytes = k * (i64)sizeof(Key);
  int most = (int)CLAMP(HEAP_BYTES_AT_ONCE / heap_bytes, 1, QUERIES_AT_ONCE);
  Key *heaps = band_scratch(band, most * heap_bytes);
  for (int first = band->first; first < band->end; first += most) {
    int count = MIN(most, band->end - first);
    search(&scanner, heaps, first, count, 0, scanner.train.shape.height);
    for (int i = 0; i < count; i++)
      write_sorted(ROW(Match, band->task->out, first + i), heaps + i * k, (int)k);
  }
}

typedef struct Parts {
  int count;
  Key *heaps; // [part][query][k]
} Parts;

static void search_in_parts(Band *band) {
  const Parts *parts = band->context;
  Scanner scanner = scanner_new(band);
  int queries = scanner.queries.shape.height;
  i64 rows = scanner.train.shape.height;
  for (i64 part = band->first; part < band->end; part++)
    search(&scanner, parts->heaps + part * queries * scanner.k, 0, queries,
           (int)(rows * part / parts->count), (int)(rows * (part + 1) / parts->count));
}

static void join_parts(Band *band) {
  const Parts *parts = band->context;
  Plane out = band->task->out;
  int k = out.shape.width;
  for (i64 query = band->first; query < band->end; query++) {
    Key *heap = parts->heaps + query * k;
    for (i64 part = 1; part < parts->count; part++)
      for (int i = 0; i < k; i++)
        offer(heap, k, heap[part * out.shape.height * k + i]);
    write_sorted(ROW(Match, out, query), heap, k);
  }
}

static bool match(Task *task) {
  Shape train = task->inputs[1].shape;
  int queries = task->shape.height, k = task->shape.width;
  i64 work = train.height * CEIL_DIV(row_bytes(train), 8);
  Parts parts = {.count = MIN(settings.threads, train.height / k / MIN_ROWS_PER_KEY)};
  if (parts.count < 2 || queries >= settings.threads * MIN_QUERIES_PER_THREAD)
    return run_in_bands(task, queries, work, MIN_QUERIES_PER_THREAD / 8, search_for_queries, NULL);
  parts.heaps = task_scratch(task, (i64)parts.count * queries * k * (i64)sizeof(Key));
  return parts.heaps &&
         run_in_bands(task, parts.count, work / parts.count * queries, 0, search_in_parts,
                      &parts) &&
         run_in_bands(task, queries, (i64)parts.count * k, 0, join_parts, &parts);
}

// Makes a row of k matches for each query.
OPERATION(match, .keep = true, .run_on_cpu = match);

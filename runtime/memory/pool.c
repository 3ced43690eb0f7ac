#include "memory/pool.h"

#include "base/error.h"
#include "base/profile.h"
#include "base/settings.h"
#include "graph/device.h"
#include <stdlib.h>

enum {
  GRANULE = 256,
  BINS_PER_OCTAVE = 8,
  SMALL_TOTAL = 64 << 20,
  FEW_REQUESTS = 24,
  MORE_EACH_TIME = 12,
  MANY_REQUESTS = 128,
  TIME_PER_COLLECTION = 16
};

void (*pool_collector)(void);

static Block *idle[64 * BINS_PER_OCTAVE];
static i64 idle_bytes, survived_bytes, blocks_in_use, survived_blocks, collections;
static double cheap_collection_at; // When the last one will have cost little, for the time since.

i64 pool_limit(void) { return settings.memory_limit ? settings.memory_limit : device()->memory; }

static Block **bin_of(i64 bytes) {
  int octave = 63 - __builtin_clzll(bytes);
  return &idle[(i64)octave * BINS_PER_OCTAVE + (bytes >> (octave - 3)) % BINS_PER_OCTAVE];
}

static Block *reuse(i64 bytes) {
  for (Block **link = bin_of(bytes); *link; link = &(*link)->next) {
    Block *block = *link;
    if (block->bytes >= bytes) {
      *link = block->next;
      idle_bytes -= block->bytes;
      return block;
    }
  }
  return NULL;
}

static void free_idle_blocks(void) {
  for (int bin = 0; bin < COUNT_OF(idle); bin++)
    for (Block *block; (block = idle[bin]); free(block)) {
      idle[bin] = block->next;
      device()->release(block->data);
    }
  idle_bytes = 0;
}

static Block *create(i64 bytes) {
  if (idle_bytes > MAX(stats.peak_bytes, SMALL_TOTAL) ||
      stats.bytes + idle_bytes + bytes > pool_limit())
    free_idle_blocks();
  Block *block = stats.bytes + bytes <= pool_limit() ? allocate(sizeof *block) : NULL;
  if (!block)
    return NULL;
  *block = (Block){.data = device()->allocate(bytes), .bytes = bytes};
  if (block->data)
    return block;
  free(block);
  return NULL;
}

static Block *reuse_after_collecting(i64 bytes) {
  double start = clock_seconds();
  if (pool_collector)
    pool_collector();
  cheap_collection_at = start + TIME_PER_COLLECTION * (clock_seconds() - start);
  survived_bytes = stats.bytes;
  survived_blocks = blocks_in_use;
  collections++;
  return reuse(bytes);
}

// A collection takes longer than a kernel, so a loop should go round many times between two: the
// more, the longer it has run to pay for the blocks.
static bool collection_is_due(i64 bytes) {
  i64 new_bytes = stats.bytes + bytes - survived_bytes,
      new_blocks = blocks_in_use - survived_blocks;
  i64 many_blocks =
      MAX(MIN(FEW_REQUESTS + MORE_EACH_TIME * collections, MANY_REQUESTS), survived_blocks);
  bool many = new_blocks >= many_blocks;
  return new_bytes > MAX(survived_bytes, device()->garbage_allowance) ||
         (many && new_bytes > SMALL_TOTAL) ||
         ((many || new_bytes > device()->cache) && clock_seconds() > cheap_collection_at);
}

static Block *find(i64 bytes) {
  Block *block = reuse(bytes);
  if (!block && (collection_is_due(bytes) || stats.bytes + bytes > pool_limit()))
    block = reuse_after_collecting(bytes);
  if (!block)
    block = create(bytes);
  if (!block)
    block = reuse_after_collecting(bytes);
  if (!block) {
    free_idle_blocks();
    block = create(bytes);
  }
  return block;
}

Block *pool_take(i64 bytes) {
  if (!device())
    return NULL;
  Block *block = bytes <= pool_limit() ? find(ROUND_UP(MAX(bytes, 1), GRANULE)) : NULL;
  if (!block) {
    // A failed device refuses memory too, and that is the error to report.
    if (device()->sync())
      error_set("out of memory: %s more are needed, with %s in use and a limit of %s",
                bytes_text((double)bytes).text, bytes_text((double)stats.bytes).text,
                bytes_text((double)pool_limit()).text);
    return NULL;
  }
  block->next = NULL;
  blocks_in_use++;
  stats.bytes += block->bytes;
  stats.peak_bytes = MAX(stats.peak_bytes, stats.bytes);
  if (current_account)
    current_account->peak_bytes = MAX(current_account->peak_bytes, stats.bytes);
  return block;
}

Block *pool_take_image(Shape shape) {
  Block *block = pool_take(shape_bytes(shape));
  if (!block || block->held_image || !device()->clear_padding)
    return block;
  Plane image = plane_at(block->data, shape);
  block->held_image = device()->clear_padding(&image, block->bytes);
  if (block->held_image)
    return block;
  pool_give(block);
  return NULL;
}

void pool_give(Block *block) {
  while (block) {
    Block *next = block->next, **bin = bin_of(block->bytes);
    blocks_in_use--;
    stats.bytes -= block->bytes;
    idle_bytes += block->bytes;
    block->next = *bin;
    *bin = block;
    block = next;
  }
  survived_bytes = MIN(survived_bytes, stats.bytes);
  survived_blocks = MIN(survived_blocks, blocks_in_use);
}

// Device memory.
//
// A block that is given back is kept for the next request of about its size, since allocating costs
// more than most kernels. Work is queued in order, so a block may be reused at once. Idle blocks go
// back to the device when they outgrow what has been in use.
//
// Lua's collector sees only small handles. So when a request finds no idle block, and the blocks or
// the bytes in use have doubled since the last collection, the pool asks for another. For small
// blocks, and to keep a CPU's images in its cache, it does so only as often as costs little time. A
// request that would pass the limit, or that the device refuses, collects, frees the idle blocks
// and tries again before it fails.
#pragma once
#include "pixel/plane.h"

typedef struct Block {
  void *data;
  i64 bytes;
  bool held_image;
  struct Block *next; // The holder's to use.
} Block;

Block *pool_take(i64 bytes);
Block *pool_take_image(Shape shape);
// Also gives back the blocks that follow through `next`.
void pool_give(Block *block);

// For the script's thread, once the device is open.
i64 pool_limit(void);

// Drops the handles that the script can no longer reach.
extern void (*pool_collector)(void);

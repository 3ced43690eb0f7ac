// The flooding engine, under watershed and grey reconstruction. Both C and CUDA.
//
// Both ask where rising water first enters each pixel, which is a minimum spanning forest, and
// Boruvka's method finds that in a logarithmic number of rounds, however the paths wind. Each pixel
// first joins its lowest neighbour. Then in every round each basin that is still dry finds its
// lowest pass, and joins what lies beyond. Pixels are in a strict order, so the forest is unique.
#pragma once
#include "pixel/objects/atomic.h"
#include "pixel/objects/words.h"
#include "pixel/rank.h"

// Plateaus are crossed one step after another, so there has to be an end to it.
enum { MAX_STEPS = 1 << 14, WALL_STEPS };

#define NO_PASS 0xFFFFFFFFU
#define FLOODED 0xFFFFFFFEU

// Pixels are numbered in raster order, with a frame of walls around the image. A set of them has a
// bit for each.
typedef struct Flood {
  Plane heights, markers, mask, out;
  bool watershed; // Else reconstruction, which has no mask.
  bool wide;      // Keys and levels are u64, not u32.
  bool upside_down;
  int connectivity;
  u32 stride, count;

  void *keys;   // The ranks of the heights.
  u32 *parents; // A basin is named by its root.
  u32 *passes;  // For a root: the first pixel at which it meets another basin, or FLOODED.
  u32 *targets; // For a root: the basin beyond its pass.
  u8 *ways;     // For a pass: a bit for each neighbour that may lead to another basin.

  // Watershed: across its plateau, to a marker or a pixel with a lower neighbour.
  u32 *steps, step, *next_front;
  // Reconstruction: for a root, its basin's lowest marker; else the key at which it joined.
  void *levels;

  u32 sweep, *last_live_sweep; // A sweep is live if it leaves work to do.
} Flood;

SHARED u64 key_at(const Flood *flood, const void *keys, u32 i) {
  return flood->wide ? ((const u64 *)keys)[i] : ((const u32 *)keys)[i];
}

SHARED void set_key(const Flood *flood, void *keys, u32 i, u64 key) {
  if (flood->wide)
    ((u64 *)keys)[i] = key;
  else
    ((u32 *)keys)[i] = (u32)key;
}

// That of walls and of NaN.
SHARED u64 last_key(const Flood *flood) { return flood->wide ? ~0ULL : ~0U; }

SHARED bool is_wall(const Flood *flood, u32 i) {
  return flood->watershed ? flood->steps[i] == WALL_STEPS
                          : key_at(flood, flood->keys, i) == last_key(flood);
}

SHARED void note_life(const Flood *flood) {
  if (PEEK(*flood->last_live_sweep) != flood->sweep)
    POKE(*flood->last_live_sweep, flood->sweep);
}

// The eight around a pixel are numbered clockwise from the top, so the odd ones are its corners.
enum { SIDES = 0x55, CORNERS = 0xAA };
SHARED bool is_neighbour(const Flood *flood, int n) {
  return n % 2 == 0 || flood->connectivity == 8;
}
#define EACH_NEIGHBOUR(n, flood)                                                                   \
  UNROLLED for (int n = 0; (n) < 8; (n)++) if (is_neighbour(flood, n))

SHARED u32 neighbour(const Flood *flood, u32 i, int n) {
  // A digit for each, from the right: its column and its row in the 3x3 square.
  enum { COLUMNS = 0x00012221, ROWS = 0x01222100 };
  return i + ((ROWS >> 4 * n & 3) - 1) * flood->stride + (COLUMNS >> 4 * n & 3) - 1;
}

// A pixel's place in the order: by key, then steps, then number. Walls come last.
typedef struct Turn {
  u64 key, tie;
} Turn;

SHARED Turn turn_of(const Flood *flood, u32 i) {
  Turn turn = {key_at(flood, flood->keys, i),
               (flood->watershed ? (u64)flood->steps[i] << 32 : 0) | i};
  return turn;
}

SHARED bool precedes(Turn a, Turn b) {
  return (a.key < b.key) | ((a.key == b.key) & (a.tie < b.tie));
}

SHARED Turn earlier_of(Turn a, Turn b) {
  bool first = precedes(a, b);
  Turn turn = {first ? a.key : b.key, first ? a.tie : b.tie};
  return turn;
}

// Takes at most a hop for each round so far.
SHARED u32 basin_of(const Flood *flood, u32 i) {
  for (u32 parent; (parent = flood->parents[i]) != i;)
    i = parent;
  return i;
}

// The sweeps. Each visits a set of pixels in any order, and says which of them are left.
#define SWEEPS(X)                                                                                  \
  X(find_shores)                                                                                   \
  X(cross_plateaus) X(descend) X(shortcut) X(retire) X(offer_pass) X(choose) X(join)
#define SWEEP_CONSTANT(name) SWEEP_##name,
typedef enum Sweep { SWEEPS(SWEEP_CONSTANT) } Sweep;

// Leaves the pixels from which steps are counted.
SHARED bool find_shores(const Flood *flood, u32 i) {
  if (is_wall(flood, i))
    return false;
  u64 key = key_at(flood, flood->keys, i);
  bool shore = flood->steps[i] == 0, flat = false;
  EACH_NEIGHBOUR(n, flood) {
    u64 other = key_at(flood, flood->keys, neighbour(flood, i, n));
    shore |= other < key, flat |= other == key;
  }
  if (shore)
    flood->steps[i] = 0;
  return shore & flat;
}

SHARED bool cross_plateaus(const Flood *flood, u32 i) {
  EACH_NEIGHBOUR(n, flood) {
    u32 next = neighbour(flood, i, n);
    if (PEEK(flood->steps[next]) == MAX_STEPS &&
        key_at(flood, flood->keys, next) == key_at(flood, flood->keys, i)) {
      POKE(flood->steps[next], flood->step);
      ATOMIC_OR(flood->next_front[next / WORD_PIXELS], 1U << next % WORD_PIXELS);
      note_life(flood);
    }
  }
  return false;
}

SHARED u32 clockwise(u32 ring, int by) { return (ring * 0x101) >> (8 - by) & 0xFF; }

// The first, clockwise, of each connected group of these neighbours. A whole ring gives none.
SHARED u32 first_of_each_group(const Flood *flood, u32 ring) {
  u32 flanked = CORNERS & clockwise(ring, 1) & clockwise(ring, 7);
  ring = flood->connectivity == 8 ? ring | flanked : ring & (SIDES | flanked);
  return ring & ~clockwise(ring, 1);
}

// The first round, in which a dry pixel is its own pass. Leaves the passes of the later rounds.
// Earlier neighbours that touch have met before the water reaches the pixel. So those passes are
// only the saddles, which lie between two groups of them, and the pixels that begin flooded.
SHARED bool descend(const Flood *flood, u32 i) {
  Turn own = turn_of(flood, i), lowest = own;
  u32 earlier = 0;
  if (!is_wall(flood, i)) {
    UNROLLED
    for (int n = 0; n < 8; n++) {
      Turn turn = turn_of(flood, neighbour(flood, i, n));
      earlier |= (u32)precedes(turn, own) << n;
      if (is_neighbour(flood, n))
        lowest = earlier_of(lowest, turn);
    }
  }
  bool flooded = flood->passes[i] == FLOODED;
  u32 ways = first_of_each_group(flood, earlier);
  if (flooded)
    ways = ways ? ways : earlier & 1;
  else if (count_bits(ways) < 2)
    ways = 0;
  flood->parents[i] = flooded ? i : (u32)lowest.tie;
  flood->ways[i] = (u8)ways;
  return ways;
}

// Leaves those that may not point at their root yet. Short walks, repeated, shorten a long path
// geometrically, where one long walk would take its whole length.
SHARED bool shortcut(const Flood *flood, u32 i) {
  enum { HOPS = 16 };
  u32 at = PEEK(flood->parents[i]);
  int hops = 0;
  for (u32 next; hops < HOPS && (next = PEEK(flood->parents[at])) != at; hops++)
    at = next;
  if (hops)
    POKE(flood->parents[i], at);
  return hops == HOPS;
}

// Ends a round. Leaves the roots that are still dry.
SHARED bool retire(const Flood *flood, u32 i) {
  u32 root = flood->parents[i];
  if (root == i) {
    bool dry = flood->passes[i] != FLOODED;
    if (dry)
      flood->passes[i] = NO_PASS;
    return dry;
  }
  if (!flood->watershed) {
    u64 level = key_at(flood, flood->levels, i);
    u64 *wide = (u64 *)flood->levels;
    u32 *narrow = (u32 *)flood->levels;
    if (flood->wide && level < PEEK(wide[root]))
      ATOMIC_LOWER(wide[root], level);
    if (!flood->wide && level < PEEK(narrow[root]))
      ATOMIC_LOWER(narrow[root], (u32)level);
    set_key(flood, flood->levels, i, key_at(flood, flood->keys, flood->passes[i]));
  }
  return false;
}

// False if the basin is flooded.
SHARED bool offer_to(const Flood *flood, u32 basin, Turn pass) {
  u32 seen = PEEK(flood->passes[basin]);
  if (seen == FLOODED)
    return false;
  while (seen == NO_PASS || precedes(pass, turn_of(flood, seen))) {
    u32 found = ATOMIC_SWAP_IF(flood->passes[basin], seen, (u32)pass.tie);
    if (found == seen)
      break;
    seen = found;
  }
  return true;
}

// Leaves the passes of dry basins.
SHARED bool offer_pass(const Flood *flood, u32 i) {
  Turn turn = turn_of(flood, i);
  u32 own = basin_of(flood, i), last = own, ways = 0;
  bool dry = false;
  for (u32 rest = flood->ways[i]; rest; rest &= rest - 1) {
    u32 other = basin_of(flood, neighbour(flood, i, trailing_zeros(rest)));
    if (other != own && other != last) {
      dry |= offer_to(flood, other, turn);
      ways |= rest & -rest, last = other;
    }
  }
  flood->ways[i] = (u8)ways;
  return ways && (offer_to(flood, own, turn) || dry);
}

// Leaves the roots that have a basin to join. The others are flooded from within, or never.
SHARED bool choose(const Flood *flood, u32 root) {
  u32 pass = flood->passes[root];
  if (pass == NO_PASS || (!flood->watershed &&
                          key_at(flood, flood->levels, root) <= key_at(flood, flood->keys, pass))) {
    flood->passes[root] = FLOODED;
    return false;
  }
  u32 target = basin_of(flood, pass);
  if (target == root) {
    Turn lowest = turn_of(flood, pass);
    EACH_NEIGHBOUR(n, flood) {
      u32 next = neighbour(flood, pass, n);
      if (basin_of(flood, next) != root)
        lowest = earlier_of(lowest, turn_of(flood, next));
    }
    target = basin_of(flood, (u32)lowest.tie);
  }
  flood->targets[root] = target;
  return true;
}

// Of two basins that chose each other, one stays a root.
SHARED bool join(const Flood *flood, u32 root) {
  u32 target = flood->targets[root];
  if (target < root || flood->passes[target] == FLOODED || flood->targets[target] != root)
    flood->parents[root] = target;
  return true;
}

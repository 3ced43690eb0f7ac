// Guo and Hall's thinning (1989, algorithm A1), 32 pixels at once. Both C and CUDA.
//
// Rounds, of one step on the CPU and several on a GPU, take turns at two copies of the mask. A tile
// rests while nothing near it has changed for two rounds, as both copies of it are then the same.
#pragma once
#include "pixel/objects/atomic.h"
#include "pixel/objects/words.h"

enum { THIN_TILE_COLUMNS = 16, THIN_TILE_ROWS = 32 };

// The arrays have a margin of one all round, and are 0 at first.
typedef struct Thinning {
  int columns, rows, tiles_across, tiles_down;
  int round;       // From 1.
  u32 *from, *to;  // Words.
  int *changed_at; // For each tile: the last round that changed it.
  int *latest;     // The last round that changed any.
} Thinning;

SHARED i64 in_margin(int across, int x, int y) { return (y + 1LL) * (across + 2) + x + 1; }

SHARED i64 thinning_bytes(Shape shape) {
  int columns = words_per_row(shape);
  i64 tiles =
      (CEIL_DIV(columns, THIN_TILE_COLUMNS) + 2LL) * (CEIL_DIV(shape.height, THIN_TILE_ROWS) + 2);
  return (i64)sizeof(u32) * (2 * (columns + 2LL) * (shape.height + 2) + 1 + tiles);
}

SHARED Thinning thinning_in(void *memory, Shape shape) {
  int columns = words_per_row(shape);
  i64 words = (columns + 2LL) * (shape.height + 2);
  u32 *from = (u32 *)memory;
  int *latest = (int *)(from + 2 * words);
  Thinning thinning = {columns,
                       shape.height,
                       CEIL_DIV(columns, THIN_TILE_COLUMNS),
                       CEIL_DIV(shape.height, THIN_TILE_ROWS),
                       1,
                       from,
                       from + words,
                       latest + 1,
                       latest};
  return thinning;
}

SHARED void next_round(Thinning *thinning) {
  u32 *result = thinning->to;
  thinning->to = thinning->from, thinning->from = result, thinning->round++;
}

SHARED bool is_recent(const Thinning *thinning, int round) { return round >= thinning->round - 2; }

SHARED bool tile_rests(const Thinning *thinning, int x, int y) {
  int latest = 0;
  for (int i = 0; i < 9; i++) {
    int round =
        PEEK(thinning->changed_at[in_margin(thinning->tiles_across, x + i % 3 - 1, y + i / 3 - 1)]);
    latest = MAX(latest, round);
  }
  return !is_recent(thinning, latest);
}

SHARED void note_change(const Thinning *thinning, int x, int y) {
  POKE(thinning->changed_at[in_margin(thinning->tiles_across, x, y)], thinning->round);
  POKE(*thinning->latest, thinning->round);
}

SHARED u32 two_or_more(u32 a, u32 b, u32 c, u32 d) {
  return ((a | b) & (c | d)) | (a & b) | (c & d);
}
SHARED u32 west_of(const u32 *word) { return word[0] << 1 | word[-1] >> 31; }
SHARED u32 east_of(const u32 *word) { return word[0] >> 1 | word[1] << 31; }

// The pixels of a word that a step removes. Steps count from 1.
SHARED u32 removable(const u32 *word, int stride, int step) {
  const u32 *above = word - stride, *below = word + stride;
  u32 e = east_of(word), ne = east_of(above), n = *above, nw = west_of(above);
  u32 w = west_of(word), sw = west_of(below), s = *below, se = east_of(below);
  u32 a = ~e & (ne | n), b = ~n & (nw | w), c = ~w & (sw | s), d = ~s & (se | e);
  u32 one_object = (a | b | c | d) & ~two_or_more(a, b, c, d);
  u32 not_an_end =
      two_or_more(e | ne, n | nw, w | sw, s | se) & two_or_more(ne | n, nw | w, sw | s, se | e);
  u32 enclosed =
      (e | ne) & (n | nw) & (w | sw) & (s | se) & (ne | n) & (nw | w) & (sw | s) & (se | e);
  u32 other_side = step % 2 ? (ne | n | ~se) & e : (sw | s | ~nw) & w;
  return *word & one_object & not_an_end & ~enclosed & ~other_side;
}

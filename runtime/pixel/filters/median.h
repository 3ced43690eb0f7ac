// Medians of any size. Both C and CUDA.
//
// The keys (pixel/window.h) of one channel of a tile are sorted once. A window that slides down
// keeps count of its ranks below a pivot, and moves the pivot along the sorted list to its median,
// which is seldom far.
#pragma once
#include "pixel/plane.h"

// On a GPU the lanes of a warp share a window.
#ifdef __CUDACC__
#define FOR_OWN_COLUMNS(i, size)                                                                   \
  _Pragma("unroll 1") for (int i = threadIdx.x % 32; i < (size); i += 32)
#else
#define FOR_OWN_COLUMNS(i, size) for (int i = 0; i < (size); i++)
#endif

typedef struct Ranking {
  const u32 *ranks;  // Of the tile's samples, in rows of `side`.
  const u32 *places; // Of each rank.
  int side, size;    // Of the tile and of the window.
  u32 numbers;       // The ranks from here on are NaN.
} Ranking;

typedef struct Slide {
  int x, y;           // The window's first sample.
  u32 pivot;          // A rank.
  int below, numbers; // How many in the window rank below it, and how many are not NaN.
} Slide;

SHARED u32 place_of(int x, int y) { return (u32)y << 16 | x; }
SHARED int place_x(u32 place) { return (int)(place & 0xFFFF); }
SHARED int place_y(u32 place) { return (int)(place >> 16); }

// `sign` is 1 for a row that enters the window, and -1 for one that leaves.
SHARED void count_row(Slide *slide, Ranking ranking, int y, int sign) {
  const u32 *row = ranking.ranks + (y * ranking.side + slide->x);
  int below = 0, numbers = 0;
  FOR_OWN_COLUMNS(i, ranking.size) {
    below += row[i] < slide->pivot;
    numbers += row[i] < ranking.numbers;
  }
  slide->below += sign * below;
  slide->numbers += sign * numbers;
}

// The window at (x, y), without its last row.
SHARED Slide slide_at(Ranking ranking, int x, int y, u32 pivot) {
  Slide slide = {x, y, pivot, 0, 0};
  for (int i = 0; i < ranking.size - 1; i++)
    count_row(&slide, ranking, y + i, 1);
  return slide;
}

SHARED int in_window(const Slide *slide, Ranking ranking, u32 rank) {
  u32 place = ranking.places[rank];
  return (int)((u32)(place_x(place) - slide->x) < (u32)ranking.size) &
         ((u32)(place_y(place) - slide->y) < (u32)ranking.size);
}

// Measuring labelled regions. Both C and CUDA.
//
// Threads sum parts of regions and add them to a hash table. All sums are integers, so their order
// does not matter: a float counts in units of 2^-60 of the greatest in its region.
#pragma once
#include "pixel/objects/atomic.h"
#include "pixel/plane.h"
#include "pixel/rank.h"

enum { SUM_area, SUM_x, SUM_y, SUM_values, SUM_high_digits, SUM_low_digits, SUM_COUNT };
// Each is kept as a maximum, the least ones complemented, so that a region starts as zeros.
enum { EDGE_left, EDGE_top, EDGE_right, EDGE_bottom, EDGE_COUNT };
enum { EXTREME_least, EXTREME_greatest, EXTREME_COUNT };

typedef struct Region {
  u64 sums[SUM_COUNT], extremes[EXTREME_COUNT];
  u32 edges[EDGE_COUNT];
  i32 label;
  u32 padding[3];
} Region;

enum { DIGIT_BITS = 30, MAX_PROBES = 32, INTEGER_EXPONENT = 2 * DIGIT_BITS };

// A table is a plane with a Region in each row, and a power of two of rows. A label that is less is
// at home in its own row. Row 0 has no region: its first sample says that the table was too small.
SHARED Region *table_row(Plane table, u32 row) { return ROW(Region, table, row); }
#define OVERFLOWED(table) (*(u32 *)(table).data)

// Claims a row if the label has none. 0 if there is no room.
SHARED u32 row_of(Plane table, i32 label) {
  u32 last = table.shape.height - 1;
  u64 hash = (u32)label * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9;
  u32 row = (u32)label <= last ? (u32)label : (u32)(hash >> 34), step = (u32)(hash >> 4) | 1;
  for (u32 end = row + MAX_PROBES * step; row != end; row += step) {
    u32 at = row & last ? row & last : last;
    i32 owner = PEEK(table_row(table, at)->label);
    owner = owner ? owner : ATOMIC_SWAP_IF(table_row(table, at)->label, 0, label);
    if (!owner || owner == label)
      return at;
  }
  POKE(OVERFLOWED(table), 1);
  return 0;
}

SHARED f64 extreme_of(const Region *region, int which) {
  return FROM_RANK(f64, ~PEEK(region->extremes[which]), which == EXTREME_greatest);
}

// What makes an intensity a number of high digits. For floats the extremes must be known.
SHARED f64 digit_scale(const Region *region, bool floats) {
  enum { BIAS = 1023, FRACTION_BITS = 52, LEAST_EXPONENT = -980 };
  int exponent = INTEGER_EXPONENT;
  if (floats) {
    f64 least = fabs(extreme_of(region, EXTREME_least));
    f64 greatest = fabs(extreme_of(region, EXTREME_greatest)), size = MAX(least, greatest);
    exponent = MAX((int)(BITS_OF(size) >> FRACTION_BITS) - BIAS + 1, LEAST_EXPONENT);
  }
  return f64_from_bits((u64)(BIAS + DIGIT_BITS - exponent) << FRACTION_BITS);
}

// Floats take a pass for the extremes before the one that measures.
typedef enum Pass { PASS_SHAPES, PASS_INTEGERS, PASS_EXTREMES, PASS_FLOATS } Pass;

// A thread's sums since the label last changed. Zeros at first.
typedef struct Part {
  Region own;
  f64 scale;
} Part;

SHARED void merge_part(Region *into, const Region *part) {
  for (int i = 0; i < SUM_COUNT; i++)
    into->sums[i] += part->sums[i];
  for (int i = 0; i < EXTREME_COUNT; i++)
    into->extremes[i] = MAX(into->extremes[i], part->extremes[i]);
  for (int i = 0; i < EDGE_COUNT; i++)
    into->edges[i] = MAX(into->edges[i], part->edges[i]);
}

// False if the table has no room for it.
SHARED bool commit_part(const Part *part, Plane table, Pass pass) {
  u32 row = part->own.label ? row_of(table, part->own.label) : 0;
  if (!row)
    return !part->own.label;
  Region *whole = table_row(table, row);
  // Most maxima need no raising. Reading them all first takes one wait for memory, not six.
  u64 extremes[EXTREME_COUNT];
  u32 edges[EDGE_COUNT];
  for (int i = 0; i < EXTREME_COUNT; i++)
    extremes[i] = PEEK(whole->extremes[i]);
  for (int i = 0; i < EDGE_COUNT; i++)
    edges[i] = PEEK(whole->edges[i]);
  for (int i = 0; i < SUM_COUNT && pass != PASS_EXTREMES; i++)
    if (part->own.sums[i])
      ATOMIC_ADD(whole->sums[i], part->own.sums[i]);
  for (int i = 0; i < EXTREME_COUNT && (pass == PASS_INTEGERS || pass == PASS_EXTREMES); i++)
    if (part->own.extremes[i] > extremes[i])
      ATOMIC_RAISE(whole->extremes[i], part->own.extremes[i]);
  for (int i = 0; i < EDGE_COUNT && pass != PASS_EXTREMES; i++)
    if (part->own.edges[i] > edges[i])
      ATOMIC_RAISE(whole->edges[i], part->own.edges[i]);
  return true;
}

// Goes on with this label, which is not 0. False if the table has had no room.
SHARED bool continue_part(Part *part, Plane table, Pass pass, i32 label) {
  if (label == part->own.label)
    return true;
  bool room = commit_part(part, table, pass);
  Region empty = {{0}, {0}, {0}, label, {0}};
  part->own = empty;
  if (pass == PASS_FLOATS)
    part->scale = digit_scale(table_row(table, row_of(table, label)), true);
  return room;
}

// Adds `count` pixels of a row.
SHARED void add_pixels(Part *part, u32 x, u32 y, u32 count) {
  u32 last = x + count - 1;
  Region run = {
      {count, (u64)count * (x + last) / 2, (u64)count * y}, {0}, {~x, ~y, last, y}, 0, {0}};
  merge_part(&part->own, &run);
}

SHARED void add_intensity(Part *part, Pass pass, f64 value) {
  i32 high, low;
  if (pass == PASS_INTEGERS) {
    high = (i32)((i64)value >> DIGIT_BITS), low = (i32)((i64)value & ((1 << DIGIT_BITS) - 1));
  } else {
    f64 digits = fabs(value * part->scale) < 1 << DIGIT_BITS ? value * part->scale : 0;
    high = (i32)digits, low = (i32)((digits - high) * (1 << DIGIT_BITS));
  }
  Region sample = {{0, 0, 0, value == value, (u64)(i64)high, (u64)(i64)low},
                   {~RANK(f64, value, false), ~RANK(f64, value, true)},
                   {0},
                   0,
                   {0}};
  merge_part(&part->own, &sample);
}

// Which regions to keep.
typedef struct Sieve {
  u64 min_area;
  bool clear_border;
} Sieve;

// The label, or 0. The table is complete.
SHARED i32 sift(Sieve sieve, Plane table, Shape shape, i32 label) {
  if (!label)
    return 0;
  const Region *region = table_row(table, row_of(table, label));
  const u32 *edges = region->edges;
  bool at_border = !~edges[EDGE_left] || !~edges[EDGE_top] ||
                   (int)edges[EDGE_right] == shape.width - 1 ||
                   (int)edges[EDGE_bottom] == shape.height - 1;
  return region->sums[SUM_area] < sieve.min_area || (sieve.clear_border && at_border) ? 0 : label;
}

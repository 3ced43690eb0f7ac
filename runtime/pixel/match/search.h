// A search for the nearest descriptors. Both C and CUDA.
#pragma once
#include "pixel/objects/words.h"

// A sample of the result.
typedef struct Match {
  i32 row, distance;
} Match;

// The bits of a descriptor's word that belong to it. The others are the garbage between rows.
SHARED u32 descriptor_mask(int bits, int word) {
  return WORD_PIXELS * word < bits ? inside_row(bits, word) : 0;
}

SHARED int descriptor_bits(Shape shape) { return row_samples(shape) * type_bits(shape.type); }

// A list of T for each query, each list starting on 16 bytes.
#define LISTS(T)                                                                                   \
  struct {                                                                                         \
    T *items;                                                                                      \
    i64 stride;                                                                                    \
  }
#define LIST_OF(lists, query) ((lists).items + (i64)(query) * (lists).stride)

// On a GPU the train rows form groups of consecutive rows. A query's k nearest rows lie in the k
// groups with the least minima, if ties go to the earlier group.
typedef struct MatchSearch {
  Plane queries, train, out;
  int bits, k;
  int group_shift, groups; // A group has 1 << group_shift rows.
  LISTS(u16) minima;       // Of each group.
  LISTS(u32) best_groups;  // In rising order.
  LISTS(u16) distances;    // Of those groups' rows.
  LISTS(u32) best_rows;    // Places among those, in rising order.
  LISTS(u32) counts;       // For each distance, where shared memory is too small.
} MatchSearch;

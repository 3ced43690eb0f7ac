// Memory that several threads use at once, in no particular order. Both C and CUDA.
#pragma once
#include "pixel/sample.h"

// PEEK may give a stale value. ATOMIC_SWAP_IF gives the value that it found.
#ifdef __CUDACC__
#define PEEK(place) (place)
#define POKE(place, value) ((place) = (value))
#define ATOMIC_ADD(place, value) atomicAdd(&(place), value)
#define ATOMIC_SWAP_IF(place, expected, value) atomicCAS(&(place), expected, value)
#define ATOMIC_RAISE(place, value) atomicMax(&(place), value)
#define ATOMIC_LOWER(place, value) atomicMin(&(place), value)
#define ATOMIC_OR(place, value) atomicOr(&(place), value)
#else
#define PEEK(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define POKE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define ATOMIC_ADD(place, value) __atomic_fetch_add(&(place), value, __ATOMIC_RELAXED)
#define ATOMIC_SWAP_IF(place, expected, value)                                                     \
  __sync_val_compare_and_swap(&(place), expected, value)
#define ATOMIC_RAISE(place, value)                                                                 \
  for (__auto_type seen = PEEK(place); seen < (value);)                                            \
  seen = ATOMIC_SWAP_IF(place, seen, value)
#define ATOMIC_LOWER(place, value)                                                                 \
  for (__auto_type seen = PEEK(place); seen > (value);)                                            \
  seen = ATOMIC_SWAP_IF(place, seen, value)
#define ATOMIC_OR(place, value) __atomic_fetch_or(&(place), value, __ATOMIC_RELAXED)
#endif

// For the loops that compilers vectorise badly: those that move bytes about or change their width.
// Each has a plain twin for other processors, and mostly for runs shorter than a vector.
#pragma once
#include "pixel/sample.h"

#ifndef __x86_64__
#define IF_AVX2(expression) 0
#else
#include <immintrin.h>

#define IF_AVX2(expression) (__builtin_cpu_supports("avx2") ? (expression) : 0)
#define AVX2 __attribute__((target("avx2")))

AVX2 SHARED __m256i load_vector(const void *from) { return _mm256_loadu_si256(from); }
AVX2 SHARED void store_vector(void *to, __m256i vector) { _mm256_storeu_si256(to, vector); }

// A lane is half a vector.
AVX2 SHARED __m128i load_lane(const void *from) { return _mm_loadu_si128(from); }
AVX2 SHARED void store_lane(void *to, __m128i lane) { _mm_storeu_si128(to, lane); }
AVX2 SHARED __m256i in_both_lanes(const void *from) {
  return _mm256_broadcastsi128_si256(load_lane(from));
}

// A pass over a chunk reads or writes an image too briefly for the processor to fetch ahead itself.
SHARED void fetch_ahead(const void *at, int bytes) {
  enum { DISTANCE = 4096, LINE = 64, INTO_SECOND_LEVEL = 2 };
  UNROLLED for (int i = 0; i < bytes; i += LINE) {
    __builtin_prefetch((const u8 *)at + DISTANCE + i, 0, INTO_SECOND_LEVEL);
  }
}

// Runs the statement for blocks that start at `at` and cover `count` items, which must fill one.
// The last block ends with the items, so it may do some of them again.
#define IN_BLOCKS(at, count, block, ...)                                                           \
  for (i64 last_ = (count) - (block), next_ = 0, at = -1; at < last_; next_ += (block)) {          \
    at = MIN(next_, last_);                                                                        \
    __VA_ARGS__;                                                                                   \
  }
#endif

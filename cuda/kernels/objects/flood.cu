#include "pixel/objects/terrain.h"

// Tells the compiler what the constants say.
SHARED void specialise(Flood &flood) {
  flood.watershed = WATERSHED, flood.wide = WIDE, flood.connectivity = CONNECTIVITY;
}

KERNEL load_flood(Flood flood) {
  specialise(flood);
  if (thread_x() < flood.stride && thread_y() < flood.out.shape.height + 2)
    load_pixel(&flood, thread_x(), thread_y());
}

KERNEL store_flood(Flood flood) {
  specialise(flood);
  if (thread_x() < flood.out.shape.width && thread_y() < flood.out.shape.height)
    store_pixel(&flood, thread_x(), thread_y());
}

typedef bool (*Visit)(const Flood *, u32);

// A thread for each pixel.
template <Visit visit>
SHARED u32 sweep_all(const Flood &flood, u32 *to) {
  u32 i = blockIdx.x * BLOCK + threadIdx.x;
  u32 left = __ballot_sync(~0U, i < flood.count && visit(&flood, i));
  if (i < flood.count && i % WORD_PIXELS == 0)
    to[i / WORD_PIXELS] = left;
  return left;
}

// A block lists the pixels of its words, so that its threads share them evenly.
template <Visit visit>
SHARED u32 sweep_set(const Flood &flood, const u32 *from, u32 *to, u32 block_words) {
  constexpr u16 DROPPED = 0xFFFF;
  __shared__ u16 list[MOST_WORDS * WORD_PIXELS];
  __shared__ u32 listed;
  u32 first_word = blockIdx.x * block_words, word = first_word + threadIdx.x;
  bool has_word = threadIdx.x < block_words && word * WORD_PIXELS < flood.count;
  u32 pixels = has_word ? from[word] : 0, left = 0;
  if (threadIdx.x == 0)
    listed = 0;
  if (__syncthreads_or(pixels)) {
    u32 first = pixels ? atomicAdd(&listed, count_bits(pixels)) : 0, end = first;
    for (u32 rest = pixels; rest; rest &= rest - 1)
      list[end++] = threadIdx.x * WORD_PIXELS + trailing_zeros(rest);
    __syncthreads();
    for (u32 i = threadIdx.x; i < listed; i += BLOCK)
      if (!visit(&flood, first_word * WORD_PIXELS + list[i]))
        list[i] = DROPPED;
    __syncthreads();
    for (u32 i = first; i < end; i++)
      left |= (u32)(list[i] != DROPPED) << list[i] % WORD_PIXELS;
  }
  if (has_word && (from != to || left != pixels))
    to[word] = left;
  return left;
}

#define DEFINE_SWEEP(name)                                                                         \
  KERNEL __launch_bounds__(BLOCK)                                                                  \
      sweep_##name(Flood flood, const u32 *from, u32 *to, u32 block_words) {                       \
    specialise(flood);                                                                             \
    if (from ? sweep_set<name>(flood, from, to, block_words) : sweep_all<name>(flood, to))         \
      note_life(&flood);                                                                           \
  }
SWEEPS(DEFINE_SWEEP)

// The least distance from each query to each group of train rows, plus a number that depends on the
// query alone, as a binary matrix product.
//
// A warp takes TILES tiles of 16 queries. The product leaves two of its 8 columns with each lane
// of a quad, so those two are fed from a group of that lane's own, and no lanes need to talk.
// Descriptors pass in slabs, of which each lane of a quad holds WORDS words.
#include "pixel/match/search.h"

constexpr int QUAD = 4, SLAB_BITS = QUAD * WORDS * 32, STRIPS = STEP_ROWS / 2;

// Before sm_80 tensor cores have only XOR. Since then AND is the fast one, and the distance is
// |a| + |b| - 2 |a AND b|.
constexpr bool BY_AND = __CUDA_ARCH__ >= 800;

struct Slab {
  u32 words[WORDS];
};

// Rows past the end repeat the last one, which changes no minimum.
SHARED Slab load_slab(const Plane &plane, int row, int slab, const Slab &mask) {
  u32 offset = (slab * QUAD + threadIdx.x % QUAD) * sizeof(Slab);
  Slab loaded;
  read_piece<sizeof(Slab)>(loaded.words, 0,
                           row_address<TYPE_u8>(plane, min(row, plane.shape.height - 1)) +
                               (mask.words[0] ? offset : 0));
#pragma unroll
  for (int i = 0; i < WORDS; i++)
    loaded.words[i] &= mask.words[i];
  return loaded;
}

SHARED Slab slab_mask(int bits, int slab) {
  Slab mask;
#pragma unroll
  for (int i = 0; i < WORDS; i++)
    mask.words[i] = descriptor_mask(bits, (slab * QUAD + threadIdx.x % QUAD) * WORDS + i);
  return mask;
}

// sums[half][column] += the bits set in rows[half] AND, or XOR, the column.
SHARED void multiply(int (&sums)[2][2], const Slab (&rows)[2], const Slab &columns) {
  if constexpr (BY_AND) {
#pragma unroll
    for (int i = 0; i < WORDS; i += 2)
      asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+r"(sums[0][0]), "+r"(sums[0][1]), "+r"(sums[1][0]), "+r"(sums[1][1])
          : "r"(rows[0].words[i]), "r"(rows[1].words[i]), "r"(rows[0].words[i + 1]),
            "r"(rows[1].words[i + 1]), "r"(columns.words[i]), "r"(columns.words[i + 1]));
  } else {
#pragma unroll
    for (int i = 0; i < 2 * WORDS; i++)
      asm("mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.xor.popc {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+r"(sums[i % 2][0]), "+r"(sums[i % 2][1])
          : "r"(rows[i % 2].words[i / 2]), "r"(columns.words[i / 2]));
  }
}

struct Queries {
  Slab mask, rows[TILES][2];

  SHARED void load(const MatchSearch &search, int first, int slab) {
    mask = slab_mask(search.bits, slab);
#pragma unroll
    for (int i = 0; i < 2 * TILES; i++)
      rows[i / 2][i % 2] = load_slab(search.queries, first + 8 * i, slab, mask);
  }
};

// Lowers `least` by the distances, less |query|, to STEP_ROWS rows of each lane's group.
SHARED void step(const MatchSearch &search, int slabs, Queries &queries, int first_query, int row,
                 int (&least)[2 * TILES]) {
  int sums[STRIPS][TILES][2][2] = {}, weights[STRIPS][2][2] = {};
  for (int slab = 0; slab < slabs; slab++) {
    if (!ONE_SLAB)
      queries.load(search, first_query, slab);
#pragma unroll
    for (int strip = 0; strip < STRIPS; strip++) {
      Slab columns = load_slab(search.train, row + 2 * strip, slab, queries.mask);
      if (BY_AND)
        multiply(weights[strip], {queries.mask, queries.mask}, columns);
#pragma unroll
      for (int tile = 0; tile < TILES; tile++)
        multiply(sums[strip][tile], queries.rows[tile], columns);
    }
  }
#pragma unroll
  for (int strip = 0; strip < STRIPS; strip++)
#pragma unroll
    for (int i = 0; i < 2 * TILES; i++) {
      auto distance = [&](int column) {
        int sum = sums[strip][i / 2][i % 2][column];
        return BY_AND ? weights[strip][0][column] - 2 * sum : sum;
      };
      least[i] = __vimin3_s32(least[i], distance(0), distance(1));
    }
}

// `spans` warps share a batch of queries, and take turns at the groups.
KERNEL __launch_bounds__(THREADS)
    group_minima(const __grid_constant__ MatchSearch search, int spans) {
  int batches = CEIL_DIV(search.queries.shape.height, 16 * TILES);
  int warp = thread_x() / 32, quad = threadIdx.x % 32 / QUAD;
  if (warp >= batches * spans)
    return;
  // Neighbouring warps read the same rows of whichever side does not stay in registers.
  int batch = ONE_SLAB ? warp % batches : warp / spans;
  int span = ONE_SLAB ? warp / batches : warp % spans;
  int first_query = batch * 16 * TILES + quad;
  int slabs = ONE_SLAB ? 1 : CEIL_DIV(search.bits, SLAB_BITS);

  Queries queries;
  queries.load(search, first_query, 0);
  // In place of |query|, any number that brings the minima into 16 bits keeps their order. They
  // reach -32768 only if all the query's bits are set, and 32768 only if none is.
  int offsets[2 * TILES];
#pragma unroll
  for (int i = 0; i < 2 * TILES; i++)
    offsets[i] =
        BY_AND ? 32767 + __shfl_sync(~0U, queries.rows[i / 2][i % 2].words[0] & 1, 0, QUAD) : 0;

  for (int first_group = span * QUAD; first_group < search.groups; first_group += spans * QUAD) {
    int least[2 * TILES];
#pragma unroll
    for (int i = 0; i < 2 * TILES; i++)
      least[i] = search.bits;
    int row = ((first_group + quad / 2) << search.group_shift) + quad % 2;
    for (int i = 0; i < 1 << search.group_shift; i += STEP_ROWS)
      step(search, slabs, queries, first_query, row + i, least);
    int group = first_group + threadIdx.x % QUAD;
#pragma unroll
    for (int i = 0; i < 2 * TILES; i++)
      if (group < search.groups && first_query + 8 * i < search.queries.shape.height)
        LIST_OF(search.minima, first_query + 8 * i)[group] = least[i] + offsets[i];
  }
}

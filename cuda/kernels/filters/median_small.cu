// A block keeps its tile as keys in shared memory, and a thread runs the network down one column.
// Keys of up to 16 bits go in pairs, from the tile's upper and lower halves. GATES holds PLAIN
// gates and then, for floats, those that skip NaN.
#include "filters/median.cuh"
#include "pixel/filters/gate.h"
#include "tile.cuh"

constexpr int BITS = type_bits(TYPE), LAYERS = BITS <= 16 ? 2 : 1, CHANNELS = Input0::CHANNELS;
constexpr int READ = MIN(16 / sizeof(T), 8), RUNS = CEIL_DIV(THREADS + (SIZE - 1) * CHANNELS, READ);
constexpr int PITCH = RUNS * READ, TILE_ROWS = ROWS + SIZE - 1;

// A byte rides in both bytes of its half.
SHARED Key key_of(const Run<TYPE, READ> *runs, int i) {
  if constexpr (LAYERS == 1)
    return key_of(runs[0][i]);
  else
    return __byte_perm(runs[0].words[i * BITS / 32], runs[1].words[i * BITS / 32],
                       BITS == 8 ? 0x4400 + 0x1111 * (i % 4) : 0x5410 + 0x2222 * (i % 2)) ^
           repeated_word<TYPE>(key_flip(TYPE, false), 0);
}

// Unrolled, the gates are constants and their values are registers.
template <int START, int END>
SHARED void run_network(const Key *tile, T *results) {
  constexpr int COUNT = END - START, STEP = gate_b(GATES[END - 1]) + 1;
#pragma unroll 1
  for (int y = 0; y < ROWS; y += STEP) {
    const Key *column = tile + y * PITCH + threadIdx.x;
    T *medians = results + y * THREADS + threadIdx.x;
    Key values[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      int gate = GATES[START + i], kind = gate_kind(gate), a = gate_a(gate), b = gate_b(gate);
      if (kind == GATE_INPUT)
        values[i] = column[b * PITCH + a * CHANNELS];
      else if (kind == GATE_MIN)
        values[i] = LAYERS == 2 ? __vminu2(values[a], values[b]) : min(values[a], values[b]);
      else if (kind == GATE_MAX)
        values[i] = LAYERS == 2 ? __vmaxu2(values[a], values[b]) : max(values[a], values[b]);
      else if (kind == GATE_UNLESS)
        values[i] = values[b] == NAN_KEY ? 0 : values[a];
      else
        for (int layer = 0; layer < LAYERS; layer++)
          medians[(layer * ROWS + b) * THREADS] = sample_of(values[a] >> 16 * layer);
    }
  }
}

// Where the network that skips NaN starts. Integers have none, and need none.
constexpr int SKIPPING = type_is_float(TYPE) ? PLAIN : 0;

KERNEL __launch_bounds__(THREADS)
    median_small(Extent extent, int columns, const __grid_constant__ Input0 in,
                 const __grid_constant__ Input1 inner, const __grid_constant__ Output out) {
  __shared__ __align__(16) Key tile[TILE_ROWS * PITCH];
  __shared__ __align__(16) T results[LAYERS * ROWS * THREADS];
  int left = tile_column(columns) * THREADS, top = tile_row(columns) * LAYERS * ROWS;
  bool nan = false;
  auto read_layers = [&](const auto &input, int x, int y) {
    Vector<Run<TYPE, READ>, LAYERS> runs;
#pragma unroll
    for (int i = 0; i < LAYERS; i++)
      runs.at[i] = input.template read<READ>(x, MIN(y + i * ROWS, extent.shape.height - 1));
    return runs;
  };
  auto put_keys = [&](int x, int y, Vector<Run<TYPE, READ>, LAYERS> runs) {
    Vector<Key, READ> keys;
#pragma unroll
    for (int i = 0; i < READ; i++)
      nan |= (keys.at[i] = key_of(runs.at, i)) == NAN_KEY;
    vector_at<READ>(tile + y * PITCH + x) = keys;
  };
  read_tile<READ, THREADS, batch_for(THREADS, RUNS, TILE_ROWS)>(
      in, inner, extent, left, top, RUNS, TILE_ROWS, (LAYERS - 1) * ROWS, read_layers, put_keys);
  if (!__syncthreads_or(type_is_float(TYPE) && nan) || !type_is_float(TYPE))
    run_network<0, PLAIN>(tile, results);
  else
    run_network<SKIPPING, sizeof GATES / sizeof(int)>(tile, results);
  __syncthreads();
  write_tile<TYPE, THREADS, THREADS>(out, left, top, LAYERS * ROWS, results, THREADS);
}

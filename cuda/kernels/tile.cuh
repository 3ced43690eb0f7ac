// Moving a block's tile of an image between memory and shared memory.
#pragma once
#include "pixel/extent.h"

// Where a block's tile starts, in a grid from one_block_per_tile(), counted in tiles.
SHARED int tile_column(int columns) { return blockIdx.x % columns; }
SHARED int tile_row(int columns) { return blockIdx.x / columns; }

// Calls put(column, row, run) for `runs` runs of N samples in each of `rows` rows from (x, y), but
// not past the image. `inner` is the Interior of `in`. A thread stays in its column, where it has
// BATCH reads in flight. Each goes through `read(input, x, y)`, and may reach `below` rows down.
template <int N, int THREADS, int BATCH, class Input, class Inner, class Read, class Put>
SHARED void read_tile(const Input &in, const Inner &inner, Extent extent, int x, int y, int runs,
                      int rows, int below, Read read, Put put) {
  u32 columns = MIN(runs, THREADS);
  int step = THREADS / columns, first_row = threadIdx.x / columns;
  runs = MIN(runs, CEIL_DIV((u32)(row_samples(extent.shape) - x), N));
  rows = MIN(rows, extent.shape.height - y);
  bool rows_inside = y >= extent.top && y + rows + below <= extent.bottom;
  int first = MIN(CEIL_DIV((u32)MAX(extent.left - x, 0), N), runs);
  int end = rows_inside ? CLAMP((extent.right - x) / N, first, runs) : first;

  for (int column = first + threadIdx.x % columns; column < end && first_row < step;
       column += THREADS)
#pragma unroll 1
    for (int row = first_row; row < rows; row += BATCH * step) {
      decltype(read(in, 0, 0)) batch[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        batch[i] = read(inner, x + column * N, y + MIN(row + i * step, rows - 1));
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        if (row + i * step < rows)
          put(column * N, row + i * step, batch[i]);
    }

  // These reads wait for each other, so all threads share them.
  u32 others = runs - (end - first);
#pragma unroll 1
  for (u32 i = threadIdx.x; i < others * rows; i += THREADS) {
    int column = i % others, row = i / others;
    column += column < first ? 0 : end - first;
    put(column * N, row, read(in, x + column * N, y + row));
  }
}

template <int N, int THREADS, int BATCH, class Input, class Inner, class Put>
SHARED void read_tile(const Input &in, const Inner &inner, Extent extent, int x, int y, int runs,
                      int rows, Put put) {
  auto read = [](const auto &input, int x, int y) { return input.template read<N>(x, y); };
  read_tile<N, THREADS, BATCH>(in, inner, extent, x, y, runs, rows, 0, read, put);
}

// The batch that wastes the fewest reads on a tile of a known size.
FOLDED int batch_for(int threads, int runs, int rows) {
  int steps = CEIL_DIV(rows, MAX(threads / runs, 1));
  return CEIL_DIV(steps, CEIL_DIV(steps, 6));
}

// The samples in one write: 16 bytes of the wider of a type and the epilogue's, but at least a word
// of the first and a byte of the second.
FOLDED int write_length(Type type, Type result) {
  return MAX(16 / MAX(type_size(type), type_size(result)),
             result == TYPE_bit ? 8 : 4 / type_size(type));
}

// Values that move together, in pieces of up to 16 bytes.
template <class T, int N>
struct alignas(piece_bytes(8 * N * sizeof(T))) Vector {
  T at[N];
};

template <int N, class T>
SHARED Vector<T, N> &vector_at(T *values) {
  return *(Vector<T, N> *)values;
}

template <int N, class T>
SHARED void put_vector(T *to, const T *values) {
  Vector<T, N> vector;
#pragma unroll
  for (int i = 0; i < N; i++)
    vector.at[i] = values[i];
  vector_at<N>(to) = vector;
}

template <Type TYPE, int N, class T>
SHARED Run<TYPE, N> cast_to_run(const T *values) {
  Run<TYPE, N> run = {};
#pragma unroll
  for (int i = 0; i < N; i++)
    if constexpr (TYPE == TYPE_u8 && sizeof(T) == 4 && N % 4 == 0) {
      if (i % 2 == 0) // Casts two, and pushes them into the word from below.
        asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
            : "+r"(run.words[i / 4])
            : "r"(__float2int_rn(values[i ^ 3])), "r"(__float2int_rn(values[i ^ 2])));
    } else {
      run.set(i, cast<TYPE>(values[i]));
    }
  return run;
}

template <class T, Type TYPE, int N>
SHARED T real_at(const Run<TYPE, N> &run, int i) {
  if constexpr (sizeof(T) == 4)
    return run.as_f32(i);
  else
    return run[i];
}

template <class T, Type TYPE, int N>
SHARED Vector<T, N> as_vector(Run<TYPE, N> run) {
  Vector<T, N> vector;
#pragma unroll
  for (int i = 0; i < N; i++)
    vector.at[i] = real_at<T>(run, i);
  return vector;
}

// From shared memory, at a multiple of N samples, which are whole words.
template <Type TYPE, int N>
SHARED Run<TYPE, N> run_at(Sample<TYPE> *samples) {
  Run<TYPE, N> run;
  Vector<u32, run.WORDS> words = vector_at<run.WORDS>((u32 *)samples);
#pragma unroll
  for (int w = 0; w < run.WORDS; w++)
    run.words[w] = words.at[w];
  return run;
}

// Writes get(i), N samples, at (x, y + i * STEP) for ROWS rows, but only in the `rows` from `top`.
// The epilogue's reads all come before the first store, so that their waits overlap.
template <int N, int ROWS, int STEP = 1, class Out, class Get>
SHARED void write_rows(const Out &out, int x, int y, int top, int rows, Get get) {
  decltype(out.template of<N>(x, y, get(0))) runs[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; i++)
    runs[i] = out.template of<N>(x, MAX(MIN(y + i * STEP, top + rows - 1), top), get(i));
#pragma unroll
  for (int i = 0; i < ROWS; i++)
    if ((u32)(y + i * STEP - top) < rows)
      store(out.out, x, y + i * STEP, runs[i]);
}

// Writes `rows` rows of COLUMNS samples of a TYPE to (x, y), but not past the image.
template <Type TYPE, int COLUMNS, int THREADS, class Out>
SHARED void write_tile(const Out &out, int x, int y, int rows, Sample<TYPE> *tile, int pitch) {
  constexpr int N = write_length(TYPE, Out::TYPE), RUNS = COLUMNS / N;
  rows = MIN(rows, out.out.shape.height - y);
  for (int i = threadIdx.x; i < rows * RUNS; i += THREADS) {
    int column = i % RUNS * N, row = i / RUNS;
    if (x + column < row_samples(out.out.shape))
      out.template write<N>(x + column, y + row, run_at<TYPE, N>(tile + row * pitch + column));
  }
}

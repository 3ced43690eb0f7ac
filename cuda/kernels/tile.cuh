// Moving a block's tile of an image between memory and shared memory.
#pragma once

// Where a block's tile starts, in a grid from one_block_per_tile(), counted in tiles.
SHARED int tile_column(int columns) { return blockIdx.x % columns; }
SHARED int tile_row(int columns) { return blockIdx.x / columns; }

// Calls put(column, row, run) for `runs` runs of N samples in each of `rows` rows from (x, y), but
// not past the image. A thread stays in its column, and has several reads in flight.
template <int N, int THREADS, class Input, class Put>
SHARED void read_tile(const Input &in, Shape shape, int x, int y, int runs, int rows, Put put) {
  constexpr int BATCH = 4;
  int columns = MIN(runs, THREADS), step = THREADS / columns, first_row = threadIdx.x / columns;
  runs = MIN(runs, CEIL_DIV(row_samples(shape) - x, N));
  rows = first_row < step ? MIN(rows, shape.height - y) : 0;
  for (int column = threadIdx.x % columns; column < runs; column += THREADS)
    for (int row = first_row; row < rows; row += BATCH * step) {
      decltype(in.template read<N>(0, 0)) batch[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        if (row + i * step < rows)
          batch[i] = in.template read<N>(x + column * N, y + row + i * step);
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        if (row + i * step < rows)
          put(column * N, row + i * step, batch[i]);
    }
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

template <Type TYPE, int N, class T>
SHARED Run<TYPE, N> cast_to_run(const T *values) {
  Run<TYPE, N> run = {};
#pragma unroll
  for (int i = 0; i < N; i++)
    run.set(i, cast<TYPE>(values[i]));
  return run;
}

template <class T, Type TYPE, int N>
SHARED Vector<T, N> as_vector(Run<TYPE, N> run) {
  Vector<T, N> vector;
#pragma unroll
  for (int i = 0; i < N; i++)
    vector.at[i] = run[i];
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

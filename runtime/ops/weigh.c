#include "ops/weigh.h"

#include "cpu/loops.h"
#include <string.h>

enum { BLOCK_BYTES = 256 }; // Of sums that stay in registers.

void *real_row(Band *band, Type real, i64 samples) {
  i64 bytes = samples * type_size(real) + BLOCK_BYTES;
  return memset(band_scratch(band, bytes), 0, bytes);
}

#define DEFINE_WEIGH(T, ...)                                                                       \
  /* So few weights and rows stay in registers themselves. */                                      \
  SHARED void weigh_few_##T(T *restrict out, const void *const *rows, const T *weights,            \
                            i64 samples, int taps) {                                               \
    _Pragma("GCC unroll 2") for (i64 i = 0; i < samples; i++) {                                    \
      T sum = 0;                                                                                   \
      UNROLLED for (int tap = 0; tap < taps; tap++) sum =                                          \
          fma(weights[tap], ((const T *)rows[tap])[i], sum);                                       \
      out[i] = sum;                                                                                \
    }                                                                                              \
  }                                                                                                \
  VECTORISED static void weigh_##T(T *restrict out, const void *const *rows, const T *weights,     \
                                   int taps, i64 samples) {                                        \
    enum { BLOCK = BLOCK_BYTES / sizeof(T) };                                                      \
    if (taps == 3)                                                                                 \
      return weigh_few_##T(out, rows, weights, samples, 3);                                        \
    if (taps == 5)                                                                                 \
      return weigh_few_##T(out, rows, weights, samples, 5);                                        \
    T last[BLOCK];                                                                                 \
    for (i64 first = 0; first < samples; first += BLOCK) {                                         \
      VECTOR_OF(T) sums[BLOCK / LANES(T)] = {0};                                                   \
      for (int tap = 0; tap < taps; tap++)                                                         \
        UNROLLED for (int i = 0; i < COUNT_OF(sums); i++) ADD_WEIGHED(                             \
            VECTOR_OF(T), sums[i], weights[tap], (const T *)rows[tap] + first + i * LANES(T));     \
      T *to = first + BLOCK <= samples ? out + first : last;                                       \
      UNROLLED for (int i = 0; i < COUNT_OF(sums); i++)((VECTOR_OF(T) *)to)[i] = sums[i];          \
    }                                                                                              \
    if (samples % BLOCK)                                                                           \
      memcpy(out + samples / BLOCK * BLOCK, last, samples % BLOCK * sizeof(T));                    \
  }
FLOAT_TYPES(DEFINE_WEIGH, )

void weigh(Type real, void *out, const void *const *rows, const void *weights, int taps,
           i64 samples) {
  if (real == TYPE_f32)
    weigh_f32(out, rows, weights, taps, samples);
  else
    weigh_f64(out, rows, weights, taps, samples);
}

void read_reals(const Reader *reader, void *reals, int x, int y, int count) {
  const Instruction *result = program_result(reader->program);
  if (type_is_float(result->type))
    return interpret(reader->interpreter, x, y, count, NULL, reals);
  cast_loop(real_type(result->type), result->type)(reals, read_row(reader, x, y, count), NULL, NULL,
                                                   (i64)count * result->channels);
}

void write_reals(const Writer *writer, Type real, const void *reals, int x, int y, int count) {
  Shape shape = writer->task->shape;
  cast_loop(shape.type, real)(begin_row(writer, x, y), reals, NULL, NULL,
                              (i64)count * shape.channels);
  end_row(writer, x, y, count);
}

// Small medians. Each gate of the network runs on a chunk of a row at a time. The input comes with
// its border; parameter: `size`.
#include "cpu/rows.h"
#include "ops/filters/network.h"
#include "ops/morphology/keys.h"
#include <string.h>

enum { CHUNK_BYTES = 512, STRIP_BYTES = 16384 };

// The chunk at an offset into the rows of keys is at start + (offset & moves).
typedef struct Place {
  u8 *start;
  i64 moves;
} Place;

// A minimum and a maximum of the same two keys are one step, with the second in `greater`.
typedef struct Wired {
  GateKind kind;
  Place a, b, out, greater;
} Wired;

typedef struct Circuit {
  Wired *gates;
  int count;
} Circuit;

// Rows of keys, `pitch` bytes apart.
typedef struct Keys {
  u8 *inputs, *results;
  i64 pitch, pixel;
} Keys;

static void note_last_uses(const Network *network, int *last_use) {
  for (int i = 0; i < network->count; i++) {
    int gate = network->gates[i];
    if (gate_kind(gate) != GATE_INPUT)
      last_use[gate_a(gate)] = last_use[gate_kind(gate) == GATE_RESULT ? i : gate_b(gate)] = i;
  }
}

// A chunk passes to a later gate after its last use, so that few are in the cache.
static Circuit wire(Band *band, const Network *network, Keys keys) {
  Circuit circuit = {band_scratch(band, network->count * (i64)sizeof(Wired)), 0};
  Place *places = band_scratch(band, network->count * (i64)sizeof *places);
  u8 *fresh = band_scratch(band, (i64)network->count * CHUNK_BYTES), *spare[MAX_GATES];
  int last_use[MAX_GATES] = {0}, spare_count = 0;
  note_last_uses(network, last_use);
  for (int i = 0; i < network->count; i++) {
    GateKind kind = gate_kind(network->gates[i]);
    int a = gate_a(network->gates[i]), b = gate_b(network->gates[i]);
    if (kind == GATE_INPUT) {
      places[i] = (Place){keys.inputs + b * keys.pitch + a * keys.pixel, -1};
    } else if (kind == GATE_RESULT) { // It follows the gate that it names.
      circuit.gates[circuit.count - 1].out = (Place){keys.results + b * keys.pitch, -1};
    } else {
      places[i] =
          (Place){spare_count ? spare[--spare_count] : (fresh += CHUNK_BYTES) - CHUNK_BYTES, 0};
      if (kind == GATE_MAX && network->gates[i - 1] == gate_new(GATE_MIN, a, b))
        circuit.gates[circuit.count - 1].greater = places[i];
      else
        circuit.gates[circuit.count++] = (Wired){kind, places[a], places[b], places[i], {0}};
      for (int *read = (int[]){a, b}, n = 0; n < 2; n++)
        if (last_use[read[n]] == i && !places[read[n]].moves)
          spare[spare_count++] = places[read[n]].start;
    }
  }
  return circuit;
}

#define EACH_KEY(K, statement)                                                                     \
  INDEPENDENT for (int i = 0; i < CHUNK_BYTES / (int)sizeof(K); i++) {                             \
    K x = a[i], y = b[i];                                                                          \
    statement;                                                                                     \
  }

#define DEFINE_LOOPS(K)                                                                            \
  VECTORISED static void run_##K(Circuit circuit, i64 first, i64 bytes) {                          \
    for (i64 at = first; at < first + bytes; at += CHUNK_BYTES)                                    \
      for (const Wired *gate = circuit.gates; gate < circuit.gates + circuit.count; gate++) {      \
        const K *a = (K *)(gate->a.start + (at & gate->a.moves));                                  \
        const K *b = (K *)(gate->b.start + (at & gate->b.moves));                                  \
        K *out = (K *)(gate->out.start + (at & gate->out.moves)),                                  \
          *greater = (K *)gate->greater.start;                                                     \
        if (greater)                                                                               \
          EACH_KEY(K, (out[i] = MIN(x, y), greater[i] = MAX(x, y)))                                \
        else if (gate->kind == GATE_MIN)                                                           \
          EACH_KEY(K, out[i] = MIN(x, y))                                                          \
        else if (gate->kind == GATE_MAX)                                                           \
          EACH_KEY(K, out[i] = MAX(x, y))                                                          \
        else                                                                                       \
          EACH_KEY(K, out[i] = x & -(K)(y != (K)-1))                                               \
      }                                                                                            \
  }                                                                                                \
  SHARED K least_##K(K a, K b) { return MIN(a, b); }                                               \
  SHARED K greatest_##K(K a, K b) { return MAX(a, b); }                                            \
  SHARED K middle_##K(K a, K b, K c) {                                                             \
    return greatest_##K(least_##K(a, b), least_##K(greatest_##K(a, b), c));                        \
  }                                                                                                \
  /* So few gates run faster in registers. */                                                      \
  VECTORISED static void three_by_three_##K(void *out, Keys keys, i64 first, i64 bytes) {          \
    INDEPENDENT for (i64 i = 0; i < bytes / (i64)sizeof(K); i++) {                                 \
      K low = 0, high = -1, middles[3];                                                            \
      UNROLLED for (int y = 0; y < 3; y++) {                                                       \
        const u8 *row = keys.inputs + first + y * keys.pitch;                                      \
        K a = ((K *)row)[i], b = ((K *)(row + keys.pixel))[i],                                     \
          c = ((K *)(row + 2 * keys.pixel))[i];                                                    \
        low = greatest_##K(low, least_##K(least_##K(a, b), c));                                    \
        high = least_##K(high, greatest_##K(greatest_##K(a, b), c));                               \
        middles[y] = middle_##K(a, b, c);                                                          \
      }                                                                                            \
      ((K *)out)[i] = middle_##K(low, high, middle_##K(middles[0], middles[1], middles[2]));       \
    }                                                                                              \
  }                                                                                                \
  VECTORISED static bool has_nan_##K(const void *keys, i64 count) {                                \
    K greatest = 0;                                                                                \
    for (i64 i = 0; i < count; i++)                                                                \
      greatest = MAX(greatest, ((const K *)keys)[i]);                                              \
    return greatest == (K)-1;                                                                      \
  }
DEFINE_LOOPS(u8)
DEFINE_LOOPS(u16)
DEFINE_LOOPS(u32)
DEFINE_LOOPS(u64)

static void median_band(Band *band) {
  const Network *const *networks = band->context;
  Shape shape = band->task->shape;
  int reach = int_parameter(band->task, "size") - 1, rows = networks[0]->rows;
  int size = type_size(shape.type), pixel = size * shape.channels;
  int strip = ROUND_UP(MIN(CEIL_DIV(STRIP_BYTES, pixel), shape.width), 8);
  bool are_keys = !type_is_signed(shape.type);
  __auto_type run = FOR_SIZE(run, size);
  __auto_type has_nan = FOR_SIZE(has_nan, size);
  Keys keys = {.pitch = ROUND_UP((i64)(strip + reach) * pixel + CHUNK_BYTES, 64), .pixel = pixel};
  keys.inputs = band_scratch(band, (rows + reach) * keys.pitch);
  keys.results = band_scratch(band, rows * keys.pitch);
  memset(keys.inputs, 0, (rows + reach) * keys.pitch);
  Circuit circuits[2] = {0};
  Reader reader = reader_new(band, 0, strip + reach);
  Writer writer = writer_new(band, strip);

  for (int top = band->first; top < band->end; top += rows)
    for (int x = 0; x < shape.width; x += strip) {
      int count = MIN(strip, shape.width - x), height = MIN(rows, band->end - top);
      i64 read = (i64)(count + reach) * shape.channels;
      bool nan = false;
      for (int y = 0; y < height + reach; y++) {
        u8 *row = keys.inputs + y * keys.pitch;
        if (y < reach && top > band->first && count == shape.width)
          memcpy(row, row + rows * keys.pitch, read * size); // The rows before ended with it.
        else if (are_keys)
          interpret(reader.interpreter, x, top + y, count + reach, NULL, row);
        else
          samples_to_keys(shape.type, false, row, 0, read_row(&reader, x, top + y, count + reach),
                          read);
        nan = nan || (type_is_float(shape.type) && has_nan(row, read));
      }
      bool direct = reach == 2 && !nan;
      if (!direct && !circuits[nan].gates)
        circuits[nan] = wire(band, networks[nan], keys);
      for (int y = 0; y < height && !direct; y += networks[nan]->rows)
        run(circuits[nan], y * keys.pitch, (i64)count * pixel);
      for (int y = 0; y < height; y++) {
        u8 *out = begin_row(&writer, x, top + y);
        u8 *results = !direct ? keys.results + y * keys.pitch : are_keys ? out : keys.results;
        if (direct)
          FOR_SIZE(three_by_three, size)(results, keys, y * keys.pitch, (i64)count * pixel);
        if (results != out)
          keys_to_samples(shape.type, false, out, results, (i64)count * shape.channels);
        end_row(&writer, x, top + y, count);
      }
    }
}

static bool median_small(Task *task) {
  int size = int_parameter(task, "size");
  const Network *networks[] = {median_network(size, false),
                               median_network(size, type_is_float(task->shape.type))};
  return run_in_bands(task, task->shape.height, (i64)row_samples(task->shape) * size, size,
                      median_band, networks);
}

OPERATION(median_small, .fused_inputs = 1, .prologue_limit = 32, .epilogue_limit = 32,
          .run_on_cpu = median_small);

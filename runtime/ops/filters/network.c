#include "ops/filters/network.h"

#include <string.h>

enum { MAX_CELLS = MAX_NETWORK_SIZE * MAX_NETWORK_SIZE, MAX_ROWS = 8 };

static int add(Network *network, GateKind kind, int a, int b) {
  network->gates[network->count] = gate_new(kind, a, b);
  return network->count++;
}

// Batcher's odd-even merge of the first `split` wires with the rest. Both lists are thought to
// reach outwards to a power of two, with extremes that never move.
static void merge(Network *network, int *wires, int split, int count) {
  int half = 1;
  while (half < MAX(split, count - split))
    half *= 2;
  for (int gap = half; gap >= 1; gap /= 2)
    for (int i = 0; i + gap < count; i++)
      if ((i + half - split) / gap % 2 == (gap < half)) {
        int a = wires[i], b = wires[i + gap];
        wires[i] = add(network, GATE_MIN, a, b);
        wires[i + gap] = add(network, GATE_MAX, a, b);
      }
}

// Sorts wires that are sorted in runs of that length.
static void sort(Network *network, int *wires, int run, int count) {
  for (; run < count; run *= 2)
    for (int first = 0; first + run < count; first += 2 * run)
      merge(network, wires + first, run, MIN(2 * run, count - first));
}

static void add_row(Network *network, int *wires, int y, int size) {
  for (int x = 0; x < size; x++)
    wires[x] = add(network, GATE_INPUT, x, y);
  sort(network, wires, 1, size);
}

// The middle of two sorted lists: the least maximum among the ways to take a half from them.
static int add_middle(Network *network, const int *core, const int *row, int size) {
  int middle = size * size / 2, least = core[middle];
  for (int i = 0; i < size; i++)
    least = add(network, GATE_MIN, least, add(network, GATE_MAX, core[middle - 1 - i], row[i]));
  return least;
}

// NaN sorts last, so the lower median is the last wire i for which wire 2i holds a number.
static int add_middle_number(Network *network, const int *core, const int *row, int size) {
  int wires[MAX_CELLS] = {0}, cells = size * size;
  memcpy(wires, core, (cells - size) * sizeof(int));
  memcpy(wires + cells - size, row, size * sizeof(int));
  merge(network, wires, cells - size, cells);
  int last = wires[0];
  for (int i = 2; i < cells; i += 2)
    last = add(network, GATE_MAX, last, add(network, GATE_UNLESS, wires[i / 2], wires[i]));
  return last;
}

// Drops the gates that no result needs.
static void prune(Network *network) {
  bool needed[MAX_GATES] = {0};
  for (int i = network->count - 1; i >= 0; i--) {
    int gate = network->gates[i];
    if (gate_kind(gate) == GATE_RESULT)
      needed[i] = needed[gate_a(gate)] = true;
    else if (needed[i] && gate_kind(gate) != GATE_INPUT)
      needed[gate_a(gate)] = needed[gate_b(gate)] = true;
  }
  int count = network->count, moved[MAX_GATES] = {0};
  network->count = 0;
  for (int i = 0; i < count; i++) {
    GateKind kind = gate_kind(network->gates[i]);
    int a = gate_a(network->gates[i]), b = gate_b(network->gates[i]);
    if (needed[i])
      moved[i] = add(network, kind, kind == GATE_INPUT ? a : moved[a],
                     kind == GATE_INPUT || kind == GATE_RESULT ? b : moved[b]);
  }
}

static void build(Network *network, int size, bool skips_nan) {
  __auto_type add_median = skips_nan ? add_middle_number : add_middle;
  int rows[MAX_ROWS + MAX_NETWORK_SIZE][MAX_NETWORK_SIZE] = {0}, core[MAX_CELLS] = {0};
  int pairs[(MAX_ROWS + MAX_NETWORK_SIZE) * MAX_NETWORK_SIZE] = {0};
  // More rows share more, and take longer to compile.
  network->rows = skips_nan ? 2 : size < MAX_NETWORK_SIZE ? MAX_ROWS : MAX_ROWS / 2;
  for (int y = 0; y < network->rows + size - 1; y++) {
    add_row(network, rows[y], y, size);
    int *in_pairs = pairs + (i64)y * size, top = y - (size - 1);
    memcpy(in_pairs, rows[y], size * sizeof(int));
    if (y > 0 && y % 2 == 0)
      merge(network, in_pairs - size, size, 2 * size);
    if (top >= 0 && top % 2 == 0) {
      memcpy(core, pairs + (i64)(top + 1) * size, sizeof(int) * size * (size - 1));
      sort(network, core, 2 * size, size * (size - 1));
    }
    if (top >= 0)
      add(network, GATE_RESULT, add_median(network, core, rows[top % 2 ? y : top], size), top);
  }
  prune(network);
}

const Network *median_network(int size, bool skips_nan) {
  static Network networks[MAX_NETWORK_SIZE / 2][2];
  Network *network = &networks[size / 2 - 1][skips_nan];
  if (!network->count)
    build(network, size, skips_nan);
  return network;
}

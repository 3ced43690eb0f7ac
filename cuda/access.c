#include "cuda/access.h"

#include <string.h>

// The distances within a window are compiled in. So that a loop over offsets does not compile for
// each, only near neighbours share one, and not in a mere difference of two shifts.
enum { STENCIL_READS = 3, MAX_EXTRA_PIXELS = 16, MAX_EXTRA_BITS = 512 };

static bool in_stencil(const Program *program, const Source *source) {
  int reads = 0;
  for (int i = 0; i < program->source_count && reads < STENCIL_READS; i++)
    reads += program->sources[i].data == source->data;
  return source->data && reads == STENCIL_READS;
}

bool is_stencil(const Program *program) {
  for (int i = 0; i < program->source_count; i++)
    if (in_stencil(program, &program->sources[i]))
      return true;
  return false;
}

static i64 first_column(const Source *source) { return (i64)source->x.shift + source->x.origin; }

// Whether `other` reads what `leader` would read at another shift.
static bool on_same_row(const Source *leader, const Source *other, int width) {
  if (other->data != leader->data || memcmp(&other->y, &leader->y, sizeof(Axis)) != 0)
    return false;
  Axis x = leader->x;
  bool fills = other->x.border == BORDER_CONSTANT || other->y.border == BORDER_CONSTANT;
  if (fills && other->fill != leader->fill)
    return false;
  if (other->x.border != BORDER_NONE)
    return other->x.border == x.border && other->x.size == x.size && other->x.origin == x.origin;
  i64 shift = first_column(other) - x.origin;
  return x.border == BORDER_NONE || (shift >= 0 && shift + width <= x.size);
}

// Whether a window that starts at these columns, for the first run of a row, holds an aligned run.
static bool is_aligned(const Launch *launch, i64 low, i64 high) {
  return !launch->unaligned && low <= 0 && high >= 0;
}

// Lets the load at `leader` read for those near it that have no leader yet.
static void lead(const Launch *launch, const Program *program, Access *accesses, int leader) {
  const Instruction *load = &program->code[leader];
  const Source *source = &program->sources[load->index];
  int pixel_bits = load->channels * type_bits(load->type);
  i64 low = first_column(source), high = low;
  accesses[load->index].leader = leader;
  if (load->channels <= NARROW_CHANNELS && in_stencil(program, source)) {
    for (int i = 0; i < program->source_count; i++) {
      i64 column = first_column(&program->sources[i]), extra = MAX(high, column) - MIN(low, column);
      if (accesses[i].leader < 0 && extra <= MIN(MAX_EXTRA_PIXELS, MAX_EXTRA_BITS / pixel_bits) &&
          on_same_row(source, &program->sources[i], program->width)) {
        accesses[i].leader = leader;
        low = MIN(low, column), high = MAX(high, column);
      }
    }
    while (is_aligned(launch, low, high) && low * pixel_bits % 32) // Saves shifting the window.
      low--;
    for (int i = 0; i < program->source_count; i++)
      if (accesses[i].leader == leader)
        accesses[i].offset = (int)(first_column(&program->sources[i]) - low);
  }
  Access *own = &accesses[load->index];
  own->extra = (int)(high - low);
  if (is_aligned(launch, low, high))
    own->lead = (int)-low;
  else if (!launch->unaligned && low == high && low * pixel_bits % (8L * ROW_ALIGNMENT) == 0)
    own->lead = 0;
}

void find_accesses(const Launch *launch, const Program *program, Access *accesses) {
  for (int i = 0; i < program->source_count; i++)
    accesses[i] = (Access){program->sources[i].x.border, program->sources[i].y.border, .leader = -1,
                           .lead = -1};
  // A load with a border can serve one without, so those go first.
  for (int bordered = 1; bordered >= 0; bordered--)
    for (int i = 0; i < program->length; i++) {
      const Instruction *at = &program->code[i];
      if (at->opcode == OP_LOAD && accesses[at->index].leader < 0 &&
          (accesses[at->index].x != BORDER_NONE) == bordered)
        lead(launch, program, accesses, i);
    }
}

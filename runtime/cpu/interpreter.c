#include "cpu/interpreter.h"

#include "cpu/load.h"
#include "cpu/steps.h"
#include "pixel/bits.h"

enum { CHUNK_BYTES = 4096 };

struct Interpreter {
  Steps steps; // Those that vary.
  int chunk;   // Pixels; a multiple of 8, so that chunks of bits start on a byte.
  u8 *spare;
};

VECTORISED static void columns(f32 *restrict out, Axis axis, const Chunk *chunk) {
  if (axis.border == BORDER_NONE)
    for (int i = 0; i < chunk->count; i++)
      out[i] = (f32)(chunk->x + axis.shift + i);
  else
    for (int i = 0; i < chunk->count; i++)
      out[i] = (f32)axis_map(axis, axis.border, chunk->x + i);
}

// The pixels first..end-1 of a chunk.
typedef struct Stretch {
  i64 first, end;
} Stretch;

// Where the source reads pixels and not its fill.
SHARED Stretch inside(const Source *source, const Chunk *chunk) {
  i64 end = axis_map(source->y, source->y.border, chunk->y) < 0 ? 0 : chunk->count;
  if (source->x.border != BORDER_CONSTANT)
    return (Stretch){0, end};
  i64 position = (i64)chunk->x + source->x.shift, first = CLAMP(-position, 0, end);
  return (Stretch){first, CLAMP(source->x.size - position, first, end)};
}

static void mark(u8 *packed, Stretch on, i64 channels, i64 pixels) {
  bits_append_same(packed, 0, false, on.first * channels);
  bits_append_same(packed, on.first * channels, true, (on.end - on.first) * channels);
  bits_append_same(packed, on.end * channels, false, (pixels - on.end) * channels);
}

static void overlay(u8 *out, const u8 *over, const u8 *under, Stretch on, i64 size, i64 pixels) {
  i64 first = on.first * size, end = on.end * size;
  copy_bytes(out, under, first);
  copy_bytes(out + first, over + first, end - first);
  copy_bytes(out + end, under + end, pixels * size - end);
}

static void split(const Step *step, int pixels) {
  void *planes[NARROW_CHANNELS];
  for (int c = 0; c < step->channels; c++) {
    Value *plane = step->results[c];
    planes[c] = plane ? plane->buffer : NULL;
    if (plane)
      plane->samples = plane->buffer;
  }
  split_channels(step->size, planes, step->operands[0]->samples, step->channels, pixels);
}

static void join(const Step *step, void *out, int pixels) {
  Part parts[NARROW_CHANNELS];
  for (int i = 0; i < step->operand_count; i++) {
    const Value *part = step->operands[i];
    parts[i] = (Part){part->samples, part->pixel_bits >> __builtin_ctz(8 * step->size)};
  }
  join_channels(step->size, out, parts, step->operand_count, pixels);
}

// `head` holds the pixels of this chunk and the `done` before it.
SHARED void execute(const Step *step, const Chunk *chunk, const u8 *head, i64 done, u8 *spare) {
  if (step->action == DO_SPLIT)
    return split(step, chunk->count);
  Value *result = step->results[0];
  void *out = result->buffer;
  const void *a = step->operands[0]->samples, *b = step->operands[1]->samples,
             *c = step->operands[2]->samples;
  const Source *source = step->source;
  i64 samples = (i64)chunk->count * step->channels;
  result->samples = out;
  switch (step->action) {
  case DO_POINT:
    result->samples = ROW(u8, *source, axis_map(source->y, BORDER_NONE, chunk->y)) +
                      (i64)axis_map(source->x, BORDER_NONE, chunk->x) * step->channels * step->size;
    break;
  case DO_LOAD:
    result->samples = load_samples(source, step->instruction, chunk, out, spare);
    break;
  case DO_LOAD_PACKED:
    result->samples = load_packed(source, step->instruction, chunk, out, spare);
    break;
  case DO_HEAD:
    result->samples = head + done / 8 * result->pixel_bits;
    break;
  case DO_FILL:
    fill_samples(step->size, out, step->constant,
                 chunk->count / 8L * result->pixel_bits / step->size);
    break;
  case DO_X:
    columns(out, source->x, chunk);
    break;
  case DO_Y:
    fill_samples(step->size, out, BITS_OF((f32)axis_map(source->y, source->y.border, chunk->y)),
                 samples);
    break;
  case DO_INSIDE:
    mark(out, inside(source, chunk), step->channels, chunk->count);
    break;
  case DO_LOOP:
    step->loop(out, a, b, c, samples);
    break;
  case DO_BLEND:
    step->loop(out, a, b, step->weights, samples);
    break;
  case DO_LOOP_PACKED:
    step->loop(out, a, b, c, CEIL_DIV(samples, 8));
    break;
  case DO_TEST:
    if (step->packing && samples >= PACKED_AT_ONCE) {
      step->packing(out, a, b, c, samples);
    } else {
      step->loop(spare, a, b, c, samples);
      bits_pack(out, spare, samples);
    }
    break;
  case DO_PACK:
    bits_pack(out, a, samples);
    break;
  case DO_UNPACK:
    bits_unpack(out, a, 0, samples);
    break;
  case DO_CHOOSE:
    choose_by_mask(step->chooser, out, c, a, b, chunk->count);
    break;
  case DO_OVERLAY:
    overlay(out, a, b, inside(source, chunk), result->pixel_bits / 8, chunk->count);
    break;
  case DO_SPREAD_PACKED:
    spread_packed(step->spread_bytes, out, a, step->channels, chunk->count);
    break;
  case DO_SPREAD:
    spread_channel(step->size, out, a, step->channels, chunk->count);
    break;
  case DO_REORDER:
    reorder_channels(&step->reordering, out, a, chunk->count);
    break;
  default:
    join(step, out, chunk->count);
  }
}

// Runs the steps that do not vary, and drops them. A buffer passes to a later value after its last
// use, so that few are in the cache.
static void prepare(Interpreter *self, Band *band, i64 bytes) {
  static Value absent;
  Steps *steps = &self->steps;
  for (int i = 0; i < steps->count; i++)
    for (int j = 0; j < steps->list[i].operand_count; j++)
      steps->list[i].operands[j]->last_use = i;
  steps->result->last_use = -1;

  void *unused = NULL; // Each starts with a pointer to the next.
  int kept = 0;
  for (int i = 0; i < steps->count; i++) {
    Step *step = &steps->list[i];
    bool varies = step->action == DO_OVERLAY || (!step->operand_count && step->action != DO_FILL);
    for (int j = 0; j < NARROW_CHANNELS; j++) {
      step->operands[j] = j < step->operand_count ? step->operands[j] : &absent;
      varies |= step->operands[j]->varies;
    }
    for (int j = 0; j < NARROW_CHANNELS; j++) {
      Value *value = step->results[j];
      if (!value)
        continue;
      value->varies = varies;
      if (step->action == DO_POINT || step->action == DO_HEAD || (varies && value == steps->result))
        continue;
      value->buffer = unused && varies ? unused : band_scratch(band, bytes);
      unused = value->buffer == unused ? *(void **)unused : unused;
    }
    for (int j = 0; j < step->operand_count; j++) {
      Value *operand = step->operands[j];
      if (operand->last_use == i && operand->varies && operand->buffer) {
        *(void **)operand->buffer = unused, unused = operand->buffer;
        operand->last_use = -1; // Once, though it be two operands.
      }
    }
    if (varies)
      steps->list[kept++] = *step;
    else
      execute(step, &(Chunk){.count = self->chunk}, NULL, 0, self->spare);
  }
  steps->count = kept;
}

Interpreter *interpreter_new(Band *band, const Program *program, int width) {
  Interpreter *self = band_scratch(band, sizeof *self);
  self->steps = choose_steps(band, program);
  int widest_bits = 1, widest_unpacked = 1;
  for (const Step *step = self->steps.list; step < self->steps.list + self->steps.count; step++) {
    widest_bits = MAX(widest_bits, step->results[0] ? step->results[0]->pixel_bits : 1);
    widest_unpacked = MAX(widest_unpacked, step->size * step->channels);
  }
  int fitting = 8 * CHUNK_BYTES / widest_bits;
  self->chunk = ROUND_UP(MIN(width, fitting < 64 ? MAX(fitting, 1) : ROUND_UP(fitting, 64)), 8);
  self->spare = band_scratch(band, 2L * widest_unpacked * self->chunk);
  prepare(self, band, self->chunk / 8L * widest_bits);
  return self;
}

void interpret(Interpreter *self, int x, int y, int count, const void *head, void *out) {
  const Step *end = self->steps.list + self->steps.count;
  Value *result = self->steps.result;
  for (int done = 0; done < count; done += self->chunk) {
    const Chunk *chunk = &(Chunk){x + done, y, MIN(self->chunk, count - done)};
    u8 *to = result->buffer = (u8 *)out + done / 8L * result->pixel_bits;
    for (const Step *step = self->steps.list; step < end; step++)
      execute(step, chunk, head, done, self->spare);
    if (result->samples != to)
      copy_bytes(to, result->samples, CEIL_DIV((i64)chunk->count * result->pixel_bits, 8));
  }
}

const void *program_in_place(const Program *program, int x, int y, int count) {
  const Instruction *load = program->code;
  if (program->length != 1 || load->opcode != OP_LOAD)
    return NULL;
  return load_in_place(&program->sources[load->index], load, &(Chunk){x, y, count});
}

#include "cpu/interpreter.h"

#include "cpu/load.h"
#include "cpu/masked.h"
#include "cpu/steps.h"
#include "pixel/bits.h"
#include <string.h>

enum { CHUNK_BYTES = 4096 };

typedef struct Value {
  const void *samples; // Of the current chunk: in `buffer`, or in an image.
  void *buffer;
  bool varies; // Else it is computed once, or not needed.
} Value;

struct Interpreter {
  const Program *program;
  Step *steps;
  int chunk;      // Pixels; a multiple of 8, so that chunks of bits start on a byte.
  bool packed;    // Bits stay packed, where the program only combines them.
  const u8 *head; // Of the current chunk.
  u8 *spare;
  Value values[];
};

static int pixel_size(const Instruction *instruction) {
  return instruction->channels * type_size(instruction->type);
}

static i64 packed_offset(const Instruction *instruction, i64 pixels) {
  return pixels * instruction->channels * type_bits(instruction->type) / 8;
}

VECTORISED static void columns(f32 *out, Axis axis, Chunk chunk) {
  if (axis.border == BORDER_NONE)
    for (int i = 0; i < chunk.count; i++)
      out[i] = (f32)(chunk.x + axis.shift + i);
  else
    for (int i = 0; i < chunk.count; i++)
      out[i] = (f32)axis_map(axis, axis.border, chunk.x + i);
}

static void inside(bit *out, const Source *source, i64 channels, Chunk chunk) {
  i64 first = 0, end = axis_map(source->y, source->y.border, chunk.y) < 0 ? 0 : chunk.count;
  if (source->x.border == BORDER_CONSTANT) {
    i64 position = (i64)chunk.x + source->x.shift;
    first = CLAMP(-position, 0, end);
    end = CLAMP(source->x.size - position, first, end);
  }
  memset(out, 0, chunk.count * channels);
  memset(out + first * channels, 1, (end - first) * channels);
}

static void join(const Interpreter *self, const Step *step, int size, void *out, int pixels) {
  Part parts[NARROW_CHANNELS];
  for (int i = 0; i < step->operand_count; i++)
    parts[i] = (Part){self->values[step->operands[i]].samples,
                      self->program->code[step->operands[i]].channels};
  join_channels(size, out, parts, step->operand_count, pixels);
}

// Returns the instruction's samples, which are in `out` unless they already stood elsewhere.
static const void *execute(const Interpreter *self, int index, Chunk chunk, void *out) {
  const Program *program = self->program;
  const Instruction *instruction = &program->code[index];
  const Step *step = &self->steps[index];
  const int *operands = step->operands;
  const void *a = self->values[operands[0]].samples, *b = self->values[operands[1]].samples;
  int size = type_size(instruction->type), a_channels = program->code[operands[0]].channels;
  i64 samples = (i64)chunk.count * instruction->channels;
  samples = self->packed ? CEIL_DIV(samples, 8) : samples;
  switch (instruction->opcode) {
  case OP_LOAD:
    return (self->packed ? load_packed : load_samples)(&program->sources[instruction->index],
                                                       instruction, chunk, out, self->spare);
  case OP_HEAD:
    if (instruction->type != TYPE_bit || self->packed)
      return self->head;
    bits_unpack(out, self->head, 0, samples);
    break;
  case OP_CONSTANT:
    fill_samples(size, out, program->constants[instruction->index] * (self->packed ? 0xFF : 1),
                 samples);
    break;
  case OP_X:
    columns(out, program->sources[instruction->index].x, chunk);
    break;
  case OP_Y: {
    Axis axis = program->sources[instruction->index].y;
    fill_samples(size, out, BITS_OF((f32)axis_map(axis, axis.border, chunk.y)), samples);
    break;
  }
  case OP_INSIDE:
    inside(self->packed ? self->spare : out, &program->sources[instruction->index],
           instruction->channels, chunk);
    if (self->packed)
      bits_pack(out, self->spare, (i64)chunk.count * instruction->channels);
    break;
  case OP_SPREAD:
    spread_channel(size, out, a, instruction->channels, chunk.count);
    break;
  case OP_PICK:
    pick_channel(size, out, a, a_channels, instruction->index, chunk.count);
    break;
  case OP_JOIN:
    join(self, step, size, out, chunk.count);
    break;
  default:
    if (step->loop)
      step->loop(out, a, b, self->values[operands[2]].samples, samples);
    else
      select_by_mask(instruction, out, a, b, self->values[operands[2]].samples, self->spare,
                     chunk.count);
  }
  return out;
}

// A buffer passes to a later value after its last use, so that few are in the cache.
static void assign_buffers(Interpreter *self, Band *band, i64 bytes) {
  void **unused = band_scratch(band, self->program->length * (i64)sizeof *unused);
  int unused_count = 0;
  memset(self->values, 0, self->program->length * sizeof(Value));
  for (int i = 0; i < self->program->length; i++) {
    const Step *step = &self->steps[i];
    Value *value = &self->values[i];
    if (step->last_use < 0)
      continue;
    value->varies = !step->operand_count && self->program->code[i].opcode != OP_CONSTANT;
    for (int j = 0; j < step->operand_count; j++)
      value->varies |= self->values[step->operands[j]].varies;
    value->buffer =
        unused_count && value->varies ? unused[--unused_count] : band_scratch(band, bytes);
    if (!value->varies)
      value->samples = execute(self, i, (Chunk){.count = self->chunk}, value->buffer);
    for (int j = 0; j < step->operand_count; j++) {
      int operand = step->operands[j];
      if (self->steps[operand].last_use == i && self->values[operand].varies) {
        unused[unused_count++] = self->values[operand].buffer;
        self->steps[operand].last_use = -1; // Once, though it be two operands.
      }
    }
  }
}

Interpreter *interpreter_new(Band *band, const Program *program, int width) {
  Interpreter *self = band_scratch(band, (i64)sizeof *self + program->length * (i64)sizeof(Value));
  int widest = 1;
  for (int i = 0; i < program->length; i++)
    widest = MAX(widest, pixel_size(&program->code[i]));
  self->packed = program_result(program)->type == TYPE_bit && is_bitwise(program);
  int fitting = CHUNK_BYTES * (self->packed ? 2 : 1) / widest;
  self->program = program;
  self->chunk = ROUND_UP(MIN(width, fitting < 64 ? MAX(fitting, 1) : ROUND_UP(fitting, 64)), 8);
  self->steps = band_scratch(band, program->length * (i64)sizeof(Step));
  choose_steps(program, self->steps);
  self->spare = band_scratch(band, 2L * self->chunk * widest);
  assign_buffers(self, band, (i64)self->chunk * widest / (self->packed ? 8 : 1));
  return self;
}

void interpret(Interpreter *self, int x, int y, int count, const void *head, void *out) {
  const Instruction *code = self->program->code, *result = program_result(self->program);
  int last = self->program->length - 1;
  bool packs = result->type == TYPE_bit && !self->packed;
  for (int done = 0; done < count; done += self->chunk) {
    Chunk chunk = {x + done, y, MIN(self->chunk, count - done)};
    u8 *to = (u8 *)out + packed_offset(result, done);
    for (int i = 0; i <= last; i++) {
      Value *value = &self->values[i];
      if (code[i].opcode == OP_HEAD)
        self->head = (const u8 *)head + packed_offset(&code[i], done);
      if (value->varies)
        value->samples = execute(self, i, chunk, i == last && !packs ? to : value->buffer);
    }
    const void *samples = self->values[last].samples;
    if (packs)
      bits_pack(to, samples, (i64)chunk.count * result->channels);
    else if (samples != to)
      copy_bytes(to, samples, CEIL_DIV(packed_offset(result, 8L * chunk.count), 8));
  }
}

const void *program_in_place(const Program *program, int x, int y, int count) {
  const Instruction *load = program->code;
  if (program->length != 1 || load->opcode != OP_LOAD)
    return NULL;
  return load_in_place(&program->sources[load->index], load, (Chunk){x, y, count});
}

#include "cpu/interpreter.h"

#include "cpu/loops.h"
#include "pixel/bits.h"
#include <string.h>

enum { CHUNK_BYTES = 4096 };

typedef struct Value {
  const void *samples; // Of the current chunk: in `buffer`, or in an image.
  void *buffer;
  Loop loop;
  int last_use;
  bool invariant; // The same at every pixel, and so computed once.
} Value;

struct Interpreter {
  const Program *program;
  int chunk; // Pixels; a multiple of 8, so that chunks of bits start on a byte.
  Value values[];
};

typedef struct Chunk {
  int x, y, count;
  const u8 *head;
} Chunk;

static int pixel_size(const Instruction *instruction) {
  return instruction->channels * type_size(instruction->type);
}

static i64 packed_offset(const Instruction *instruction, i64 pixels) {
  return pixels * instruction->channels * type_bits(instruction->type) / 8;
}

// How many pixels from x on are consecutive in the source's row.
static int consecutive(Axis axis, int x, int count) {
  i64 position = (i64)x + axis.shift;
  if (axis.border == BORDER_NONE)
    return count;
  return position < 0 || position >= axis.size ? 0 : (int)MIN(count, axis.size - position);
}

static const void *load(const Source *source, const Instruction *load, Chunk chunk, u8 *out) {
  int size = type_size(load->type), row = axis_map(source->y, source->y.border, chunk.y);
  for (int done = 0, count; done < chunk.count; done += count) {
    int column = axis_map(source->x, source->x.border, chunk.x + done);
    count =
        row < 0 ? chunk.count : MAX(consecutive(source->x, chunk.x + done, chunk.count - done), 1);
    i64 first = (i64)column * load->channels, samples = (i64)count * load->channels;
    u8 *to = out + (i64)done * pixel_size(load);
    if (row < 0 || column < 0)
      fill_samples(size, to, source->fill, samples);
    else if (load->type == TYPE_bit)
      bits_unpack(to, ROW(u8, *source, row), first, samples);
    else if (count == chunk.count)
      return ROW(u8, *source, row) + first * size;
    else
      memcpy(to, ROW(u8, *source, row) + first * size, samples * size);
  }
  return out;
}

VECTORISED static void columns(f32 *out, Axis axis, Chunk chunk) {
  if (axis.border == BORDER_NONE)
    for (int i = 0; i < chunk.count; i++)
      out[i] = (f32)(chunk.x + axis.shift + i);
  else
    for (int i = 0; i < chunk.count; i++)
      out[i] = (f32)axis_map(axis, axis.border, chunk.x + i);
}

static void inside(bit *out, const Source *source, Chunk chunk) {
  i64 first = 0, end = axis_map(source->y, source->y.border, chunk.y) < 0 ? 0 : chunk.count;
  if (source->x.border == BORDER_CONSTANT) {
    i64 position = (i64)chunk.x + source->x.shift;
    first = CLAMP(-position, 0, end);
    end = CLAMP(source->x.size - position, first, end);
  }
  memset(out, 0, chunk.count);
  memset(out + first, 1, end - first);
}

// Returns the instruction's samples, which are in `out` unless they already stood elsewhere.
static const void *execute(const Interpreter *self, int index, Chunk chunk, void *out) {
  const Program *program = self->program;
  const Instruction *instruction = &program->code[index];
  const u16 *operands = instruction->operands;
  const void *a = self->values[operands[0]].samples, *b = self->values[operands[1]].samples;
  int size = type_size(instruction->type), a_channels = program->code[operands[0]].channels;
  i64 samples = (i64)chunk.count * instruction->channels;
  switch (instruction->opcode) {
  case OP_LOAD:
    return load(&program->sources[instruction->index], instruction, chunk, out);
  case OP_HEAD:
    if (instruction->type != TYPE_bit)
      return chunk.head;
    bits_unpack(out, chunk.head, 0, samples);
    break;
  case OP_CONSTANT:
    fill_samples(size, out, program->constants[instruction->index], samples);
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
    inside(out, &program->sources[instruction->index], chunk);
    break;
  case OP_SPREAD:
    spread_channel(size, out, a, instruction->channels, chunk.count);
    break;
  case OP_PICK:
    pick_channel(size, out, a, a_channels, instruction->index, chunk.count);
    break;
  case OP_JOIN:
    join_channels(size, out, a, a_channels, b, instruction->channels - a_channels, chunk.count);
    break;
  default:
    self->values[index].loop(out, a, b, self->values[operands[2]].samples, samples);
  }
  return out;
}

static void analyse(Interpreter *self) {
  const Instruction *code = self->program->code;
  for (int i = 0; i < self->program->length; i++) {
    Value *value = &self->values[i];
    *value = (Value){.invariant = code[i].opcode == OP_CONSTANT || code[i].operand_count};
    for (int j = 0; j < code[i].operand_count; j++) {
      self->values[code[i].operands[j]].last_use = i;
      value->invariant &= self->values[code[i].operands[j]].invariant;
    }
    if (code[i].opcode == OP_FORMULA)
      value->loop = formula_loop(code[i].index, code[code[i].operands[0]].type);
    if (code[i].opcode == OP_CAST)
      value->loop = cast_loop(code[i].type, code[code[i].operands[0]].type);
  }
}

// A buffer passes to a later value after its last use, so that few are in the cache.
static void assign_buffers(Interpreter *self, Band *band, i64 bytes) {
  void **spare = band_scratch(band, self->program->length * (i64)sizeof *spare);
  int spare_count = 0;
  for (int i = 0; i < self->program->length; i++) {
    const Instruction *instruction = &self->program->code[i];
    Value *value = &self->values[i];
    value->buffer =
        spare_count && !value->invariant ? spare[--spare_count] : band_scratch(band, bytes);
    if (value->invariant)
      value->samples = execute(self, i, (Chunk){.count = self->chunk}, value->buffer);
    for (int j = 0; j < instruction->operand_count; j++) {
      Value *operand = &self->values[instruction->operands[j]];
      if (operand->last_use == i && !operand->invariant) {
        spare[spare_count++] = operand->buffer;
        operand->last_use = -1; // Once, though it be two operands.
      }
    }
  }
}

Interpreter *interpreter_new(Band *band, const Program *program, int width) {
  Interpreter *self = band_scratch(band, (i64)sizeof *self + program->length * (i64)sizeof(Value));
  int widest = 1;
  for (int i = 0; i < program->length; i++)
    widest = MAX(widest, pixel_size(&program->code[i]));
  int fitting = CHUNK_BYTES / widest;
  self->program = program;
  self->chunk = ROUND_UP(MIN(width, fitting < 64 ? MAX(fitting, 1) : ROUND_UP(fitting, 64)), 8);
  analyse(self);
  assign_buffers(self, band, (i64)self->chunk * widest);
  return self;
}

void interpret(Interpreter *self, int x, int y, int count, const void *head, void *out) {
  const Instruction *code = self->program->code, *result = program_result(self->program);
  int last = self->program->length - 1;
  for (int done = 0; done < count; done += self->chunk) {
    Chunk chunk = {x + done, y, MIN(self->chunk, count - done), NULL};
    u8 *to = (u8 *)out + packed_offset(result, done);
    for (int i = 0; i <= last; i++) {
      Value *value = &self->values[i];
      if (code[i].opcode == OP_HEAD)
        chunk.head = (const u8 *)head + packed_offset(&code[i], done);
      if (!value->invariant)
        value->samples =
            execute(self, i, chunk, i == last && result->type != TYPE_bit ? to : value->buffer);
    }
    const void *samples = self->values[last].samples;
    if (result->type == TYPE_bit)
      bits_pack(to, samples, (i64)chunk.count * result->channels);
    else if (samples != to)
      memcpy(to, samples, (size_t)chunk.count * pixel_size(result));
  }
}

const void *program_in_place(const Program *program, int x, int y, int count) {
  const Instruction *load = program->code;
  if (program->length != 1 || load->opcode != OP_LOAD)
    return NULL;
  const Source *source = &program->sources[load->index];
  int column = axis_map(source->x, source->x.border, x),
      row = axis_map(source->y, source->y.border, y);
  bool on_byte = (i64)column * load->channels * type_bits(load->type) % 8 == 0;
  if (row < 0 || consecutive(source->x, x, count) < count || !on_byte)
    return NULL;
  return ROW(u8, *source, row) + packed_offset(load, column);
}

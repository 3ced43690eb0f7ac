// Steps are added when their value is first asked for, starting from the program's result. So an
// instruction that others have taken in gets none.
#include "cpu/steps.h"

enum { FEW_CHANNELS = 4, STEPS_PER_INSTRUCTION = 3 };

// What has been made of an instruction so far.
typedef struct Made {
  Value *unpacked, *packed;
  Step *split;
  int uses;
} Made;

typedef struct Builder {
  Band *band;
  const Program *program;
  const Instruction *code;
  Made *made;
  Steps steps;
  Value *next_value;
} Builder;

static Value *unpacked(Builder *b, int index);
static Value *packed(Builder *b, int index);

static Value *new_value(Builder *b, int pixel_bits) {
  *b->next_value = (Value){.pixel_bits = pixel_bits};
  return b->next_value++;
}

static Step *add_step(Builder *b, int index, Step step) {
  const Instruction *at = &b->code[index];
  step.instruction = at, step.size = type_size(at->type), step.channels = at->channels;
  while (step.operand_count < NARROW_CHANNELS && step.operands[step.operand_count])
    step.operand_count++;
  b->steps.list[b->steps.count] = step;
  return &b->steps.list[b->steps.count++];
}

static Value *add_unpacked(Builder *b, int index, Step step) {
  Step *added = add_step(b, index, step);
  return added->results[0] = new_value(b, 8 * added->size * added->channels);
}

static Value *add_packed(Builder *b, int index, Step step) {
  return add_step(b, index, step)->results[0] = new_value(b, b->code[index].channels);
}

static Step with_operands(Builder *b, int index, Value *(*form)(Builder *, int), Step step) {
  for (int i = 0; i < b->code[index].operand_count; i++)
    step.operands[i] = form(b, b->code[index].operands[i]);
  return step;
}

static Type operand_type(const Builder *b, int index) {
  return b->code[b->code[index].operands[0]].type;
}

static Loop plain_loop(const Builder *b, int index) {
  const Instruction *at = &b->code[index];
  Type from = operand_type(b, index);
  if (at->opcode == OP_CAST)
    return cast_loop(at->type, from);
  Loop shift =
      b->code[at->operands[1]].opcode == OP_CONSTANT ? uniform_shift_loop(at->index, from) : NULL;
  return shift ? shift : formula_loop(at->index, from);
}

static bool is_select(const Instruction *at) {
  return at->opcode == OP_FORMULA && at->index == FORMULA_select;
}

// The instruction that a channel comes from, before any pick, spread or join, and its channel
// there.
static int origin(const Builder *b, int index, int *channel) {
  const Instruction *at = &b->code[index];
  if (at->opcode == OP_PICK || at->opcode == OP_SPREAD) {
    *channel = at->opcode == OP_PICK ? at->index : 0;
    return origin(b, at->operands[0], channel);
  }
  if (at->opcode != OP_JOIN)
    return index;
  int first = b->code[at->operands[0]].channels;
  bool in_second = *channel >= first;
  *channel -= in_second ? first : 0;
  return origin(b, at->operands[in_second], channel);
}

static Value *plane(Builder *b, int index, int channel) {
  index = origin(b, index, &channel);
  if (b->code[index].channels == 1)
    return unpacked(b, index);
  Made *made = &b->made[index];
  if (!made->split)
    made->split = add_step(b, index, (Step){DO_SPLIT, .operands = {unpacked(b, index)}});
  Value **result = &made->split->results[channel];
  return *result = *result ? *result : new_value(b, 8 * made->split->size);
}

static void add_parts(Builder *b, int index, Step *join) {
  if (b->code[index].opcode == OP_JOIN)
    for (int i = 0; i < 2; i++)
      add_parts(b, b->code[index].operands[i], join);
  else
    join->operands[join->operand_count++] = unpacked(b, index);
}

// The channels of one value are shuffled. A few others are interleaved faster than parts are moved.
static Step joining_step(Builder *b, int index) {
  const Instruction *at = &b->code[index];
  int picks[NARROW_CHANNELS] = {0}, from = origin(b, index, &picks[0]);
  bool one_origin = b->code[from].channels > 1;
  for (int c = 1; c < at->channels; c++) {
    picks[c] = c;
    one_origin &= origin(b, index, &picks[c]) == from;
  }
  Step step = {.action = DO_JOIN};
  if (one_origin && reordering_make(&step.reordering, type_size(at->type), b->code[from].channels,
                                    picks, at->channels))
    step.action = DO_REORDER, step.operands[0] = unpacked(b, from);
  else if (at->channels <= FEW_CHANNELS)
    for (int c = 0; c < at->channels; c++)
      step.operands[c] = plane(b, index, c);
  else
    add_parts(b, index, &step);
  return step;
}

// The instruction's operand if it casts from `type`, else itself. Unpacked bits are as good as u8.
static int before_cast(const Builder *b, int index, Type type) {
  if (b->code[index].opcode != OP_CAST)
    return index;
  Type from = operand_type(b, index);
  return from == type || (from == TYPE_bit && type == TYPE_u8) ? b->code[index].operands[0] : index;
}

// If the instruction only serves to multiply by a number, what it multiplies; else -1.
static int weighted(const Builder *b, int index, f32 *weight) {
  const Instruction *at = &b->code[index];
  if (at->opcode != OP_FORMULA || at->index != FORMULA_multiply || b->made[index].uses > 1)
    return -1;
  for (int i = 0; i < 2; i++)
    if (b->code[at->operands[i]].opcode == OP_CONSTANT) {
      *weight = f32_from_bits(b->program->constants[b->code[at->operands[i]].index]);
      return at->operands[1 - i];
    }
  return -1;
}

// Does the formula on operands that are still `small` where they were, with the result of `index`.
static Value *with_casts(Builder *b, int index, const Instruction *formula, Type small) {
  if (formula->opcode != OP_FORMULA || formula->type != TYPE_f32 || formula->operand_count != 2)
    return NULL;
  Step step = {.action = DO_BLEND};
  int first = weighted(b, formula->operands[0], &step.weights[0]);
  int second = weighted(b, formula->operands[1], &step.weights[1]);
  if (formula->index != FORMULA_add || first < 0 || second < 0)
    step.action = DO_LOOP, first = formula->operands[0], second = formula->operands[1];
  first = before_cast(b, first, small), second = before_cast(b, second, small);
  Type left = MAX(b->code[first].type, TYPE_u8), right = MAX(b->code[second].type, TYPE_u8);
  Type result = b->code[index].type;
  step.loop = step.action == DO_BLEND ? blend_loop(left, right, result)
                                      : mixed_loop(formula->index, left, right, result);
  if (!step.loop)
    return NULL;
  step.operands[0] = unpacked(b, first);
  step.operands[1] = unpacked(b, second);
  return add_unpacked(b, index, step);
}

// A select by a one-channel mask takes it as it was before its cast and its spread.
static Value *by_mask(Builder *b, int index) {
  const Instruction *at = &b->code[index];
  int mask = at->operands[0];
  mask = before_cast(b, b->code[mask].opcode == OP_SPREAD ? b->code[mask].operands[0] : mask,
                     TYPE_bit);
  if (b->code[mask].type != TYPE_bit || b->code[mask].channels > 1)
    return NULL;
  Step step = {DO_OVERLAY, .operands = {unpacked(b, at->operands[1])}};
  step.operands[1] = unpacked(b, at->operands[2]);
  if (b->code[mask].opcode == OP_INSIDE) {
    step.source = &b->program->sources[b->code[mask].index];
  } else {
    step.action = DO_CHOOSE, step.operands[2] = packed(b, mask);
    step.chooser = chooser_new(b->band, at->channels * type_size(at->type));
  }
  return add_unpacked(b, index, step);
}

static Value *computed(Builder *b, int index) {
  const Instruction *at = &b->code[index];
  int operand = at->operands[0];
  Value *value = NULL;
  if (is_select(at))
    value = by_mask(b, index);
  else if (at->opcode == OP_CAST && at->type == TYPE_u8 && operand_type(b, index) == TYPE_bit)
    value = unpacked(b, operand);
  else if (at->opcode == OP_CAST && b->made[operand].uses == 1)
    value = with_casts(b, index, &b->code[operand], at->type);
  else if (!(value = with_casts(b, index, at, TYPE_u8)))
    value = with_casts(b, index, at, TYPE_u16);
  Step plain = {DO_LOOP, .loop = plain_loop(b, index)};
  return value ? value : add_unpacked(b, index, with_operands(b, index, unpacked, plain));
}

// Whether the instruction, which gives bits, works on them packed.
static bool is_wordwise(const Instruction *at) {
  return at->opcode == OP_HEAD || at->opcode == OP_INSIDE || is_bitwise_formula(at) ||
         is_select(at);
}

static Value *make_unpacked(Builder *b, int index) {
  const Instruction *at = &b->code[index];
  const Program *program = b->program;
  if (at->type == TYPE_bit && is_wordwise(at))
    return add_unpacked(b, index, (Step){DO_UNPACK, .operands = {packed(b, index)}});
  switch (at->opcode) {
  case OP_LOAD: {
    const Source *source = &program->sources[at->index];
    bool is_plain = at->type != TYPE_bit && !source->x.border && !source->y.border;
    return add_unpacked(b, index, (Step){is_plain ? DO_POINT : DO_LOAD, .source = source});
  }
  case OP_HEAD:
    return add_unpacked(b, index, (Step){.action = DO_HEAD});
  case OP_CONSTANT:
    return add_unpacked(b, index, (Step){DO_FILL, .constant = program->constants[at->index]});
  case OP_X:
  case OP_Y:
    return add_unpacked(
        b, index, (Step){at->opcode == OP_X ? DO_X : DO_Y, .source = &program->sources[at->index]});
  case OP_SPREAD:
    return add_unpacked(b, index, with_operands(b, index, unpacked, (Step){.action = DO_SPREAD}));
  case OP_PICK:
    return plane(b, index, 0);
  case OP_JOIN:
    return add_unpacked(b, index, joining_step(b, index));
  default:
    return computed(b, index);
  }
}

VECTORISED static void select_bits(void *restrict out, const void *mask, const void *on,
                                   const void *off, i64 bytes) {
  for (i64 i = 0; i < bytes; i++) {
    u8 a = ((const u8 *)mask)[i], b = ((const u8 *)on)[i], c = ((const u8 *)off)[i];
    ((u8 *)out)[i] = (a & b) | (~a & c);
  }
}

static Step packing_step(Builder *b, int index) {
  const Instruction *at = &b->code[index];
  const Program *program = b->program;
  switch (at->opcode) {
  case OP_LOAD:
  case OP_INSIDE:
    return (Step){at->opcode == OP_LOAD ? DO_LOAD_PACKED : DO_INSIDE,
                  .source = &program->sources[at->index]};
  case OP_HEAD:
    return (Step){.action = DO_HEAD};
  case OP_CONSTANT:
    return (Step){DO_FILL, .constant = program->constants[at->index] * 0xFF};
  case OP_FORMULA:
  case OP_CAST: {
    Loop loop = is_select(at) ? select_bits : plain_loop(b, index);
    if (is_wordwise(at))
      return with_operands(b, index, packed, (Step){DO_LOOP_PACKED, .loop = loop});
    Loop packing = packing_loop(at, MAX(operand_type(b, index), TYPE_u8));
    return with_operands(b, index, unpacked, (Step){DO_TEST, .loop = loop, .packing = packing});
  }
  default:
    if (at->opcode == OP_SPREAD && at->channels <= NARROW_CHANNELS) {
      u64 *table = band_scratch(b->band, 256 * sizeof *table);
      list_spread_bytes(table, at->channels);
      return with_operands(b, index, packed, (Step){DO_SPREAD_PACKED, .spread_bytes = table});
    }
    return (Step){DO_PACK, .operands = {unpacked(b, index)}};
  }
}

static Value *unpacked(Builder *b, int index) {
  Made *made = &b->made[index];
  return made->unpacked = made->unpacked ? made->unpacked : make_unpacked(b, index);
}

static Value *packed(Builder *b, int index) {
  Made *made = &b->made[index];
  return made->packed = made->packed ? made->packed : add_packed(b, index, packing_step(b, index));
}

Steps choose_steps(Band *band, const Program *program) {
  i64 length = program->length;
  Builder b = {band,
               program,
               program->code,
               memset(band_scratch(band, length * (i64)sizeof(Made)), 0, length * sizeof(Made)),
               {.list = band_scratch(band, length * STEPS_PER_INSTRUCTION * (i64)sizeof(Step))},
               band_scratch(band, length * (2 + NARROW_CHANNELS) * (i64)sizeof(Value))};
  for (int i = 0; i < length; i++)
    for (int j = 0; j < program->code[i].operand_count; j++)
      b.made[program->code[i].operands[j]].uses++;
  Value *result =
      (program_result(program)->type == TYPE_bit ? packed : unpacked)(&b, program->length - 1);
  return (Steps){b.steps.list, b.steps.count, result};
}

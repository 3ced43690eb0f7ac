#include "graph/wordwise.h"

#include "base/array.h"
#include "cpu/loops.h"
#include "pixel/type.h"

enum { MAX_PLANES = 6, MAX_TERMS = (1 << MAX_PLANES) - 1, MAX_LENGTH = 1024, NONE = -1 };

// Some bits of the new program, of which a value depends only on how many are on.
typedef struct Count {
  int length, terms[MAX_TERMS];
  int plane_count, planes[MAX_PLANES]; // That number in binary, once it has been needed.
} Count;

// A value of the old program.
typedef struct Value {
  int channels;
  Count own, *count;        // NULL for a constant.
  bool is_sum;              // The table goes up in steps of 1, whatever the constants.
  f64 table[MAX_TERMS + 1]; // Samples of its own type: one for each count.
} Value;

typedef struct Rewrite {
  const Program *old;
  Program new;
  Value *values;
  int channels; // Of what is being emitted.
  bool failed;
} Rewrite;

static int emit(Rewrite *r, Instruction instruction) {
  instruction.type = TYPE_bit, instruction.channels = r->channels;
  r->failed = r->failed || !APPEND(r->new.code, r->new.length, instruction);
  return r->new.length - 1;
}

static int constant(Rewrite *r, bool on) {
  r->failed = r->failed || !APPEND(r->new.constants, r->new.constant_count, on);
  return emit(r, (Instruction){.opcode = OP_CONSTANT, .index = r->new.constant_count - 1});
}

// NONE stands for the operand that changes nothing.
static int combine(Rewrite *r, Formula formula, int a, int b) {
  if (a == NONE || b == NONE)
    return MAX(a, b);
  return emit(r,
              (Instruction){OP_FORMULA, .index = formula, .operand_count = 2, .operands = {a, b}});
}

// Full adders turn three bits of one weight into one, and a carry.
static void add_up(Rewrite *r, Count *count) {
  int bits[MAX_TERMS], length = count->length;
  memcpy(bits, count->terms, sizeof bits);
  while (length) {
    int sum = bits[0], carries = 0;
    for (int i = 1; i < length; i += 2) {
      int carry = combine(r, FORMULA_band, sum, bits[i]);
      sum = combine(r, FORMULA_bxor, sum, bits[i]);
      if (i + 1 < length) {
        carry = combine(r, FORMULA_bor, carry, combine(r, FORMULA_band, sum, bits[i + 1]));
        sum = combine(r, FORMULA_bxor, sum, bits[i + 1]);
      }
      bits[carries++] = carry;
    }
    count->planes[count->plane_count++] = sum;
    length = carries;
  }
}

// table[the number that the bits spell], as low ^ (top & (low ^ high)). Past `length` anything will
// do. With `fixed` the table is known at compile time, and NONE comes back for all zeros.
static int look_up(Rewrite *r, const bit *table, int length, const int *bits, int count,
                   bool fixed) {
  if (!count)
    return fixed && !table[0] ? NONE : constant(r, table[0]);
  int half = 1 << (count - 1), low = look_up(r, table, MIN(length, half), bits, count - 1, fixed);
  if (length <= half)
    return low;
  bit changes[MAX_TERMS];
  for (int i = 0; i < length - half; i++)
    changes[i] = table[i] ^ table[half + i];
  int change = look_up(r, changes, length - half, bits, count - 1, fixed);
  return change == NONE
             ? low
             : combine(r, FORMULA_bxor, low, combine(r, FORMULA_band, bits[count - 1], change));
}

// Of a value of type `bit`.
static int as_bit(Rewrite *r, const Value *value) {
  Count *count = value->count;
  r->channels = value->channels;
  if (!count)
    return constant(r, *(const bit *)value->table);
  if (value->is_sum)
    return count->terms[0];
  if (!count->plane_count)
    add_up(r, count);
  return look_up(r, (const bit *)value->table, count->length + 1, count->planes, count->plane_count,
                 false);
}

static void set_bit(Value *value, int instruction) {
  value->own = (Count){.length = 1, .terms = {instruction}};
  value->count = &value->own;
  value->is_sum = true;
  ((bit *)value->table)[1] = 1;
}

static void set_constant(Value *value, Type type, u64 bits) {
  fill_samples(type_size(type), value->table, bits, MAX_TERMS + 1);
}

static int combine_bits(Rewrite *r, const Instruction *at) {
  int bits[3] = {0};
  for (int i = 0; i < at->operand_count; i++)
    bits[i] = as_bit(r, &r->values[at->operands[i]]);
  if (is_bitwise_formula(at))
    return combine(r, at->index, bits[0], bits[1]);
  static const bit cases[3][8] = {
      {0, 1, 0, 1, 0, 1, 0, 1}, {0, 0, 1, 1, 0, 0, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}};
  bit table[8];
  formula_loop(at->index, TYPE_bit)(table, cases[0], cases[1], cases[2], 8);
  int result = look_up(r, table, 1 << at->operand_count, bits, at->operand_count, true);
  return result == NONE ? constant(r, false) : result;
}

// Minus a bit is its inverse, minus 1.
static bool add_sums(Rewrite *r, Value *sum, Type type, const Value *a, const Value *b,
                     bool minus) {
  if (a->count->length + b->count->length > MAX_TERMS)
    return false;
  sum->own = *a->count, sum->own.plane_count = 0;
  for (int i = 0; i < b->count->length; i++)
    sum->own.terms[sum->own.length++] =
        combine(r, FORMULA_bxor, b->count->terms[i], minus ? constant(r, true) : NONE);
  f64 least = sample_get(type, a->table, 0) + (minus ? -sample_get(type, b->table, b->count->length)
                                                     : sample_get(type, b->table, 0));
  for (int i = 0; i <= sum->own.length; i++)
    sample_set(type, sum->table, i, least + i);
  sum->count = &sum->own, sum->is_sum = true;
  return true;
}

// Makes the value depend on the operands' counts side by side, as digits of one number, and gives
// each operand's table for that number.
static bool join_counts(Rewrite *r, Value *value, Value *const in[3], int size,
                        f64 tables[3][MAX_TERMS + 1]) {
  Count joined = {0};
  int lowest[3] = {0};
  for (int i = 0; i < 3; i++) {
    Count *count = in[i]->count;
    int twin = 0;
    while (in[twin]->count != count)
      twin++;
    lowest[i] = twin < i ? lowest[twin] : joined.plane_count;
    if (!count || twin < i)
      continue;
    if (!count->plane_count)
      add_up(r, count);
    if (joined.plane_count + count->plane_count > MAX_PLANES)
      return false;
    memcpy(joined.planes + lowest[i], count->planes, count->plane_count * sizeof(int));
    joined.plane_count += count->plane_count;
  }
  joined.length = (1 << joined.plane_count) - 1;
  for (int i = 0; i < 3; i++)
    for (i64 number = 0; number <= joined.length; number++) {
      const Count *count = in[i]->count;
      i64 own =
          count ? MIN(number >> lowest[i] & ((1 << count->plane_count) - 1), count->length) : 0;
      memcpy((u8 *)tables[i] + number * size, (const u8 *)in[i]->table + own * size, size);
    }
  value->own = joined;
  value->count = &value->own;
  return true;
}

static bool move_bits(Rewrite *r, Value *value, Instruction move) {
  for (int i = 0; i < move.operand_count; i++)
    move.operands[i] = as_bit(r, &r->values[move.operands[i]]);
  r->channels = value->channels;
  return set_bit(value, emit(r, move)), true;
}

// Returns whether the instruction can be done on bits.
static bool translate(Rewrite *r, int index) {
  const Instruction *at = &r->old->code[index];
  Value *value = &r->values[index], *in[3];
  r->channels = value->channels = at->channels;
  if (at->opcode == OP_CONSTANT)
    return set_constant(value, at->type, r->old->constants[at->index]), true;
  if (!at->operand_count)
    return set_bit(value, emit(r, *at)), true;
  if (moves_channels(at))
    return at->type == TYPE_bit && move_bits(r, value, *at);

  Type from = r->old->code[at->operands[0]].type;
  bool one_count = true;
  for (int i = 0; i < 3; i++) {
    in[i] = &r->values[at->operands[i < at->operand_count ? i : 0]];
    one_count &= !value->count || !in[i]->count || in[i]->count == value->count;
    value->count = value->count ? value->count : in[i]->count;
  }
  bool adds =
      at->opcode == OP_FORMULA && (at->index == FORMULA_add || at->index == FORMULA_subtract);
  if (adds && in[0]->is_sum && in[1]->is_sum)
    return add_sums(r, value, from, in[0], in[1], at->index == FORMULA_subtract);
  if (one_count) {
    Loop loop = at->opcode == OP_CAST ? cast_loop(at->type, from) : formula_loop(at->index, from);
    loop(value->table, in[0]->table, in[1]->table, in[2]->table,
         value->count ? value->count->length + 1 : MAX_TERMS + 1);
    if (at->opcode == OP_CAST && from == TYPE_bit && value->count) {
      set_bit(value, as_bit(r, in[0]));
      loop(value->table, (const bit[]){0, 1}, NULL, NULL, 2);
    }
    value->is_sum |= at->opcode == OP_CAST && in[0]->is_sum && type_is_float(at->type);
    return true;
  }
  if (from == TYPE_bit && at->type == TYPE_bit)
    return set_bit(value, combine_bits(r, at)), true;
  f64 tables[3][MAX_TERMS + 1];
  if (!join_counts(r, value, in, type_size(from), tables))
    return false;
  formula_loop(at->index, from)(value->table, tables[0], tables[1], tables[2],
                                value->count->length + 1);
  return true;
}

static bool is_from_bits_to_bits(const Program *program) {
  const Instruction *result = program_result(program);
  for (int i = 0; i < program->length; i++) {
    const Instruction *at = &program->code[i];
    bool fits = at->opcode == OP_LOAD || at->opcode == OP_HEAD || at->opcode == OP_INSIDE
                    ? at->type == TYPE_bit
                    : at->opcode != OP_X && at->opcode != OP_Y;
    if (!fits || (at->channels != result->channels &&
                  MAX(at->channels, result->channels) > CIRCUIT_CHANNELS))
      return false;
  }
  return result->type == TYPE_bit;
}

bool make_wordwise(Program *program) {
  if (!is_from_bits_to_bits(program) || is_bitwise(program) || is_bit_circuit(program))
    return true;
  Rewrite r = {program, *program, allocate(program->length * sizeof(Value)), 0, false};
  r.new.code = NULL, r.new.constants = NULL, r.new.length = r.new.constant_count = 0;
  r.failed = !r.values;
  bool possible = true;
  for (int i = 0; i < program->length && possible && !r.failed; i++)
    possible = translate(&r, i);
  if (possible && !r.failed) {
    int result = as_bit(&r, &r.values[program->length - 1]);
    if (result != r.new.length - 1) // The result must come last.
      combine(&r, FORMULA_bor, result, result);
  }
  Program dropped = r.new;
  if (possible && !r.failed && r.new.length <= MAX_LENGTH)
    dropped = *program, *program = r.new;
  free(dropped.code);
  free(dropped.constants);
  free(r.values);
  return !r.failed;
}

// A program becomes a struct with its sources and constants, and a method that loads N positions of
// each source and runs the instructions on one position at a time, a variable for each channel.
// Where x counts samples, every value has one channel.
#include "cuda/emit.h"

#include "cuda/access.h"
#include "cuda/contraction.h"
#include "cuda/kernel_name.h"
#include "pixel/type.h"
#include <stdio.h>

typedef struct Printer {
  FILE *out;
  const Program *program;
  const Access *accesses;
  bool contracts;
  int per_pixel; // How many positions make a pixel: 1, or the result's channels.
} Printer;

static int channels_of(const Printer *p, const Instruction *instruction) {
  return p->per_pixel > 1 ? 1 : instruction->channels;
}

static Access access_of(const Printer *p, const Instruction *instruction) {
  return p->accesses[instruction->index];
}

static bool is_spread(const Printer *p, const Instruction *load) {
  return load->channels < p->per_pixel;
}

static void print_load(const Printer *p, int index) {
  const Instruction *load = &p->program->code[index];
  Access access = access_of(p, load);
  const char *type = type_names[load->type];
  int channels = load->channels, group = channels_of(p, load);
  if (is_spread(p, load))
    fprintf(
        p->out,
        "    auto r%d = load_spread<TYPE_%s, %d, N, Border(%d), Border(%d)>(sources[%d], x, y);\n",
        index, type, p->per_pixel, access.x, access.y, load->index);
  else if (access.leader == index)
    fprintf(p->out,
            "    SourceRun<TYPE_%s, %d, N * %d, %d, %d, Border(%d), Border(%d)> r%d(sources[%d], x "
            "* %d "
            "- %d, y);\n",
            type, channels, group, access.extra * channels,
            access.lead < 0 ? -1 : access.lead * channels, access.x, access.y, index, load->index,
            group, access.offset * channels);
}

// The variable that holds the samples of a load or of the head, and where in it they start.
typedef struct Place {
  int run, first;
} Place;

static Place place_of(const Printer *p, int index) {
  const Instruction *load = &p->program->code[index];
  if (load->opcode == OP_HEAD || is_spread(p, load))
    return (Place){index, 0};
  return (Place){access_of(p, load).leader, access_of(p, load).offset * load->channels};
}

static void print_call(const Printer *p, const Instruction *instruction, int channel) {
  const Instruction *term = &p->program->code[instruction->operands[1]];
  bool adds = instruction->index == FORMULA_add, subtracts = instruction->index == FORMULA_subtract;
  if (p->contracts && (adds || subtracts) && is_weighted_sample(p->program, term)) {
    fprintf(p->out, "fmaf(%sv%d_%d, v%d_%d, v%d_%d)", adds ? "" : "-", term->operands[0], channel,
            term->operands[1], channel, instruction->operands[0], channel);
    return;
  }
  fprintf(p->out, "formula_%s(", formulas[instruction->index].name);
  for (int i = 0; i < instruction->operand_count; i++)
    fprintf(p->out, "%sv%d_%d", i ? ", " : "", instruction->operands[i], channel);
  fputs(")", p->out);
}

static void print_position(const Printer *p, const Instruction *instruction) {
  Access access = access_of(p, instruction);
  const char *name = instruction->opcode == OP_X   ? "column"
                     : instruction->opcode == OP_Y ? "row"
                                                   : "inside";
  fprintf(p->out, "source_%s<Border(%d), Border(%d)>(sources[%d], (x + i) / %d, y)", name, access.x,
          access.y, instruction->index, p->per_pixel);
}

static void print_loaded(const Printer *p, int index, int channel, const char *method) {
  Place place = place_of(p, index);
  fprintf(p->out, "r%d.%s(i * %d + %d)", place.run, method,
          channels_of(p, &p->program->code[index]), place.first + channel);
}

// A sample goes from its run to an f32 in fewer instructions than by way of an integer.
static void print_cast(const Printer *p, const Instruction *cast, int channel) {
  const Instruction *code = p->program->code, *operand = &code[cast->operands[0]];
  int from = operand->opcode == OP_PICK ? operand->operands[0] : cast->operands[0];
  if (cast->type == TYPE_f32 && (code[from].opcode == OP_LOAD || code[from].opcode == OP_HEAD))
    print_loaded(p, from, operand->opcode == OP_PICK ? operand->index : channel, "as_f32");
  else
    fprintf(p->out, "cast<TYPE_%s>(v%d_%d)", type_names[cast->type], cast->operands[0], channel);
}

static void print_sample(const Printer *p, int index, int channel) {
  const Instruction *instruction = &p->program->code[index];
  const char *type = type_names[instruction->type];
  int a = instruction->operands[0], a_channels = p->program->code[a].channels;
  switch (instruction->opcode) {
  case OP_LOAD:
  case OP_HEAD:
    print_loaded(p, index, channel, "operator[]");
    break;
  case OP_CONSTANT:
    fprintf(p->out, "FROM_BITS(%s, constants[%d])", type, instruction->index);
    break;
  case OP_FORMULA:
    print_call(p, instruction, channel);
    break;
  case OP_CAST:
    print_cast(p, instruction, channel);
    break;
  case OP_SPREAD:
  case OP_PICK:
    fprintf(p->out, "v%d_%d", a, instruction->index);
    break;
  case OP_JOIN:
    fprintf(p->out, "v%d_%d", instruction->operands[channel >= a_channels],
            channel - (channel < a_channels ? 0 : a_channels));
    break;
  default:
    print_position(p, instruction);
  }
}

static void print_sample_loop(const Printer *p) {
  int last = p->program->length - 1, channels = channels_of(p, &p->program->code[last]);
  fputs("    for (int i = 0; i < N; i++) {\n", p->out);
  for (int i = 0; i <= last; i++)
    for (int c = 0; c < channels_of(p, &p->program->code[i]); c++) {
      fprintf(p->out, "      %s v%d_%d = ", type_names[p->program->code[i].type], i, c);
      print_sample(p, i, c);
      fputs(";\n", p->out);
    }
  for (int c = 0; c < channels; c++)
    fprintf(p->out, "      result.set(i * %d + %d, v%d_%d);\n", channels, c, last, c);
}

// A value is one word, or where channels are moved, the words of 32 whole pixels.
static int words_of(const Printer *p, int index) {
  return is_bitwise(p->program) ? 1 : p->program->code[index].channels;
}

static void print_channel_word(const Printer *p, int index, int channel) {
  fputs("channel_word({", p->out);
  for (int w = 0; w < words_of(p, index); w++)
    fprintf(p->out, "v%d_%d,", index, w);
  fprintf(p->out, "}, %d)", channel);
}

static void print_moved_word(const Printer *p, const Instruction *move, int word) {
  int first = move->operands[0], first_channels = p->program->code[first].channels;
  fputs("interleaved_word({", p->out);
  for (int c = 0; c < move->channels; c++) {
    if (move->opcode != OP_JOIN)
      print_channel_word(p, first, move->index);
    else
      print_channel_word(p, move->operands[c >= first_channels],
                         c - (c < first_channels ? 0 : first_channels));
    fputs(",", p->out);
  }
  fprintf(p->out, "}, %d)", word);
}

static void print_word(const Printer *p, int index, int word) {
  const Instruction *at = &p->program->code[index];
  int words = words_of(p, index);
  if (at->opcode == OP_FORMULA)
    print_call(p, at, word);
  else if (at->opcode == OP_CONSTANT)
    fprintf(p->out, "repeated_word<TYPE>(constants[%d], i)", at->index);
  else if (at->opcode == OP_INSIDE)
    fprintf(p->out,
            "word_inside<%d, Border(%d), Border(%d)>(sources[%d], x * %d + 32 * (i * %d + %d), y)",
            at->channels, access_of(p, at).x, access_of(p, at).y, at->index, channels_of(p, at),
            words, word);
  else if (moves_channels(at))
    print_moved_word(p, at, word);
  else
    fprintf(p->out, "r%d.word(%d, i * %d + %d)", place_of(p, index).run, place_of(p, index).first,
            words, word);
}

static void print_word_loop(const Printer *p) {
  int last = p->program->length - 1, words = words_of(p, last);
  fprintf(p->out, "    for (int i = 0; i < CEIL_DIV(result.WORDS, %d); i++) {\n", words);
  for (int i = 0; i <= last; i++)
    for (int w = 0; w < words_of(p, i); w++) {
      fprintf(p->out, "      u32 v%d_%d = ", i, w);
      print_word(p, i, w);
      fputs(";\n", p->out);
    }
  for (int w = 0; w < words; w++)
    fprintf(p->out, "      if (i * %d + %d < result.WORDS) result.words[i * %d + %d] = v%d_%d;\n",
            words, w, words, w, last, w);
}

static void print_body(const Printer *p) {
  for (int i = 0; i < p->program->length; i++) {
    if (p->program->code[i].opcode == OP_LOAD)
      print_load(p, i);
    if (p->program->code[i].opcode == OP_HEAD)
      fprintf(p->out, "    auto r%d = head;\n", i);
  }
  for (int i = 0; i < p->program->length; i++) {
    const Instruction *at = &p->program->code[i];
    if (at->opcode == OP_LOAD && !is_spread(p, at) && access_of(p, at).leader == i)
      fprintf(p->out, "    r%d.finish(sources[%d]);\n", i, at->index);
  }
  fputs("    Run<TYPE, N * GROUP> result = {};\n#pragma unroll\n", p->out);
  if (is_bitwise(p->program) || (p->per_pixel == 1 && is_bit_circuit(p->program)))
    print_word_loop(p);
  else
    print_sample_loop(p);
  fputs("    }\n", p->out);
}

// `writes` is NULL for an input.
static void print_program(FILE *out, const Launch *launch, const Program *program, const char *name,
                          const Task *writes) {
  const Instruction *result = program_result(program);
  bool by_pixel = (launch->whole_pixels || (writes && writes->shape.channels == 1)) &&
                  result->channels <= NARROW_CHANNELS;
  Access accesses[program->source_count + 1];
  find_accesses(launch, program, accesses);
  Printer p = {out, program, accesses, may_contract(program), by_pixel ? 1 : result->channels};
  fprintf(out,
          "struct %s {\n  static constexpr Type TYPE = TYPE_%s;\n  static constexpr int CHANNELS = "
          "%d, GROUP = %d;\n",
          name, type_names[result->type], result->channels, channels_of(&p, result));
  if (writes)
    fputs("  Plane out;\n", out);
  if (program->source_count)
    fprintf(out, "  Source sources[%d];\n", program->source_count);
  if (program->constant_count)
    fprintf(out, "  u64 constants[%d];\n", program->constant_count);
  const char *head_type = writes ? type_names[writes->shape.type] : NULL;
  int head_group = writes && by_pixel ? writes->shape.channels : 1;
  if (writes)
    fprintf(
        out,
        "  template <int N> SHARED void write(int x, int y, Run<TYPE_%s, N * %d> head) const {\n"
        "    store(out, x * GROUP, y, of<N>(x, y, head));\n  }\n"
        "  template <int N> SHARED Run<TYPE, N * GROUP> of(int x, int y, Run<TYPE_%s, N * %d> "
        "head) const {\n",
        head_type, head_group, head_type, head_group);
  else
    fputs("  template <int N> SHARED Run<TYPE, N * GROUP> read(int x, int y) const {\n", out);
  print_body(&p);
  fputs("    return result;\n  }\n};\n", out);
}

static void print_table(FILE *out, Table table) {
  fprintf(out, "constexpr int %s[] = {", table.name);
  for (int i = 0; i < table.count; i++)
    fprintf(out, "%d,", table.values[i]);
  fputs("};\n", out);
}

char *emit_source(const Launch *launch) {
  char *text = NULL, name[24];
  size_t size;
  FILE *out = open_memstream(&text, &size);
  if (out) {
    if (is_fused(launch))
      fprintf(out, "#define %s(...) %s(__VA_ARGS__)\n", launch->kernel, fused_name(launch).text);
    fputs("#include \"program.cuh\"\n", out);
    for (int i = 0; i < MAX_CONSTANTS && launch->constants[i].name; i++)
      fprintf(out, "constexpr int %s = %d;\n", launch->constants[i].name,
              launch->constants[i].value);
    if (launch->table.name)
      print_table(out, launch->table);
    for (int i = 0; i < MAX_READS && launch->reads[i]; i++) {
      snprintf(name, sizeof name, "Input%d", i);
      print_program(out, launch, launch->reads[i], name, NULL);
    }
    if (launch->writes)
      print_program(out, launch, &launch->writes->epilogue, "Output", launch->writes);
    fprintf(out, "#include \"%s\"\n", launch->file);
  }
  if (!out || fclose(out) != 0 || !text)
    error_set("out of memory on the host");
  return text;
}

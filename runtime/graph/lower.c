#include "graph/lower.h"

#include "base/array.h"
#include "graph/wordwise.h"
#include "pixel/type.h"

// Views are not instructions. They change the frame in which the nodes below them are read.
typedef struct Frame {
  Axis x, y;
} Frame;

typedef struct Known {
  const Node *node;
  Frame frame;
  int value;
} Known;

typedef struct Lowering {
  const Graph *graph;
  const Node *computed, *head;
  Lowered *out;
  Known *known;
  int known_count;
  bool failed; // After which instruction numbers are meaningless, and nothing is added.
} Lowering;

static int emit(Lowering *l, Instruction instruction) {
  Program *program = &l->out->program;
  l->failed = l->failed || !APPEND(program->code, program->length, instruction);
  return program->length - 1;
}

static int emit_source(Lowering *l, Opcode opcode, Shape shape, int entry, Frame frame, u64 fill) {
  Program *program = &l->out->program;
  int index = program->source_count, entry_count = index;
  l->failed = l->failed || !APPEND(l->out->entries, entry_count, entry) ||
              !APPEND(program->sources, program->source_count,
                      (Source){.x = frame.x, .y = frame.y, .fill = fill});
  return emit(
      l, (Instruction){
             .opcode = opcode, .type = shape.type, .channels = shape.channels, .index = index});
}

static int emit_constant(Lowering *l, Type type, int channels, double value) {
  Program *program = &l->out->program;
  int index = program->constant_count;
  l->failed =
      l->failed || !APPEND(program->constants, program->constant_count, sample_encode(type, value));
  return emit(
      l, (Instruction){.opcode = OP_CONSTANT, .type = type, .channels = channels, .index = index});
}

// `value`, which has the type and channels of `from`, with other ones.
static int convert(Lowering *l, int value, Shape from, Type type, int channels) {
  if (from.type != type)
    value = emit(l, (Instruction){OP_CAST, type, from.channels, 0, 1, {value}});
  if (from.channels != channels)
    value = emit(l, (Instruction){OP_SPREAD, type, channels, 0, 1, {value}});
  return value;
}

static bool is_loaded(const Lowering *l, const Node *node) {
  return l->graph->entries[node->entry].in_memory && node != l->computed && node != l->head;
}

static int lower_node(Lowering *l, const Node *node, Frame frame);

static int lower_as(Lowering *l, const Node *node, Frame frame, Type type, int channels) {
  if (node->kind == NODE_CONSTANT && node->shape.type == type)
    return emit_constant(l, type, channels, node->value);
  return convert(l, lower_node(l, node, frame), node->shape, type, channels);
}

// The fusion rules see to it that an axis meets at most one border.
static Axis enter_view(Axis axis, int offset, int size, Border border) {
  if (axis.border != BORDER_NONE)
    return (Axis){axis.shift, axis.size, axis.origin + offset, axis.border};
  return (Axis){axis.shift + offset, border == BORDER_NONE ? 0 : size, 0, border};
}

static Axis without_fill(Axis axis) {
  axis.border = axis.border == BORDER_CONSTANT ? BORDER_REPLICATE : axis.border;
  return axis;
}

static Frame inside_view(Frame frame, const Node *node) {
  View view = node->view;
  Shape shape = node->inputs[0]->shape;
  unsigned overhang = view_overhang(node);
  return (Frame){
      enter_view(frame.x, view.left, shape.width, overhang & AXIS_X ? view.border : BORDER_NONE),
      enter_view(frame.y, view.top, shape.height, overhang & AXIS_Y ? view.border : BORDER_NONE)};
}

static int lower_view(Lowering *l, const Node *node, Frame frame) {
  const Node *input = node->inputs[0];
  View view = node->view;
  Shape shape = input->shape;
  frame = inside_view(frame, node);
  if (!view_overhang(node) || view.border != BORDER_CONSTANT)
    return lower_node(l, input, frame);
  // A load can do the filling itself, also through crops.
  for (; input->kind == NODE_VIEW && !is_loaded(l, input) && !view_overhang(input);
       input = input->inputs[0])
    frame = inside_view(frame, input);
  if (is_loaded(l, input))
    return emit_source(l, OP_LOAD, shape, input->entry, frame,
                       sample_encode(shape.type, view.fill));

  Shape mask = {.channels = shape.type == TYPE_bit ? shape.channels : 1, .type = TYPE_bit};
  int inside =
      convert(l, emit_source(l, OP_INSIDE, mask, -1, frame, 0), mask, shape.type, shape.channels);
  // This is how a paste says where its source lies.
  if (input->kind == NODE_CONSTANT && shape.type == TYPE_bit &&
      sample_encode(TYPE_bit, input->value) > sample_encode(TYPE_bit, view.fill))
    return inside;
  int value = lower_node(l, input, (Frame){without_fill(frame.x), without_fill(frame.y)});
  int fill = emit_constant(l, shape.type, shape.channels, view.fill);
  return emit(
      l, (Instruction){
             OP_FORMULA, shape.type, shape.channels, FORMULA_select, 3, {inside, value, fill}});
}

static int lower_anew(Lowering *l, const Node *node, Frame frame) {
  Shape shape = node->shape;
  if (is_loaded(l, node))
    return emit_source(l, OP_LOAD, shape, node->entry, frame, 0);
  Instruction instruction = {.type = shape.type, .channels = shape.channels};
  switch (node->kind) {
  case NODE_CONSTANT:
    return emit_constant(l, shape.type, shape.channels, node->value);
  case NODE_COORDINATE:
    return emit_source(l, node->coordinate, shape, -1, frame, 0);
  case NODE_VIEW:
    return lower_view(l, node, frame);
  case NODE_CAST:
    return lower_as(l, node->inputs[0], frame, shape.type, shape.channels);
  case NODE_FORMULA:
    instruction.opcode = OP_FORMULA;
    instruction.index = node->formula;
    break;
  case NODE_PICK:
    instruction.opcode = OP_PICK;
    instruction.index = node->channel;
    break;
  case NODE_JOIN:
    instruction.opcode = OP_JOIN;
    break;
  default:
    instruction.opcode = OP_HEAD;
    return emit(l, instruction);
  }
  instruction.operand_count = node->input_count;
  for (int i = 0; i < node->input_count; i++)
    instruction.operands[i] =
        node->kind == NODE_FORMULA
            ? lower_as(l, node->inputs[i], frame, node->operand_type, shape.channels)
            : lower_node(l, node->inputs[i], frame);
  return emit(l, instruction);
}

static int lower_node(Lowering *l, const Node *node, Frame frame) {
  for (int i = l->known_count - 1; i >= 0; i--)
    if (l->known[i].node == node && !memcmp(&l->known[i].frame, &frame, sizeof frame))
      return l->known[i].value;
  int value = l->failed ? 0 : lower_anew(l, node, frame);
  l->failed = l->failed || !APPEND(l->known, l->known_count, (Known){node, frame, value});
  return value;
}

bool lower(Lowered *result, const Graph *graph, const Node *root, const Node *computed,
           const Node *head) {
  *result = (Lowered){.program.width = root->shape.width};
  Lowering l = {.graph = graph, .computed = computed, .head = head, .out = result};
  lower_node(&l, root, (Frame){0});
  free(l.known);
  return !l.failed && make_wordwise(&result->program);
}

void lowered_free(Lowered *lowered) {
  free(lowered->program.code);
  free(lowered->program.sources);
  free(lowered->program.constants);
  free(lowered->entries);
}

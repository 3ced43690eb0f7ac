#include "graph/node.h"

#include "base/error.h"
#include "graph/device.h"
#include "graph/evaluate.h"
#include "pixel/type.h"
#include <stdlib.h>

// A backlog is computed before it passes these, so that an endless loop of lazy calls needs bounded
// memory, stack and kernel size.
enum { MAX_BACKLOG_NODES = 512, FEW_IMAGES = 4, HELD_SHARE_OF_MEMORY = 8 };

u64 node_new_walk(void) {
  static u64 walks;
  return ++walks;
}

Node *node_retain(Node *node) {
  node->references++;
  return node;
}

static void drop_contents(Node *node) {
  if (node->kind == NODE_STORED)
    pool_give(node->block);
  if (node->kind == NODE_OPERATION)
    free(node->parameters);
  while (node->input_count)
    node_release(node->inputs[--node->input_count]);
}

void node_release(Node *node) {
  if (node && --node->references == 0) {
    drop_contents(node);
    free(node);
  }
}

static Backlog own_backlog(const Node *node) {
  if (node->kind == NODE_STORED)
    return (Backlog){1, 1, shape_bytes(node->shape)};
  return (Backlog){node->kind != NODE_CONSTANT, 0, 0};
}

void node_store(Node *node, Block *block) {
  drop_contents(node);
  node->kind = NODE_STORED;
  node->block = block;
  node->backlog = own_backlog(node);
}

static void add_backlog(Backlog *sum, Backlog more) {
  sum->nodes += more.nodes;
  sum->stored_images += more.stored_images;
  sum->stored_bytes += more.stored_bytes;
}

static void count_backlog(Node *node, u64 walk, Backlog *sum) {
  if (node->walk == walk)
    return;
  node->walk = walk;
  add_backlog(sum, own_backlog(node));
  for (int i = 0; i < node->input_count; i++)
    count_backlog(node->inputs[i], walk, sum);
}

static bool too_long(Backlog backlog) {
  return backlog.nodes > MAX_BACKLOG_NODES ||
         (backlog.stored_images > FEW_IMAGES &&
          backlog.stored_bytes > pool_limit() / HELD_SHARE_OF_MEMORY);
}

static Backlog exact_backlog(Node *node) {
  Backlog sum = {0};
  count_backlog(node, node_new_walk(), &sum);
  return sum;
}

static bool bound_backlog(Node *node) {
  node->backlog = own_backlog(node);
  for (int i = 0; i < node->input_count; i++)
    add_backlog(&node->backlog, node->inputs[i]->backlog);
  if (!too_long(node->backlog) || !too_long(node->backlog = exact_backlog(node)))
    return true;
  for (int i = 0; i < node->input_count; i++)
    if (node->inputs[i]->input_count && !node_evaluate(node->inputs[i]))
      return false;
  node->backlog = exact_backlog(node);
  return true;
}

// Takes the block or parameters of `fields`, also on failure.
static Node *create(Node fields, int input_count, Node *const *inputs) {
  Node *node = allocate(sizeof *node + input_count * sizeof(Node *));
  if (!node) {
    drop_contents(&fields);
    return NULL;
  }
  *node = fields;
  node->references = 1;
  node->account = current_account;
  for (; node->input_count < input_count; node->input_count++)
    node->inputs[node->input_count] = node_retain(inputs[node->input_count]);
  if (bound_backlog(node))
    return node;
  node_release(node);
  return NULL;
}

Node *node_constant(Shape shape, double value) {
  return create((Node){.kind = NODE_CONSTANT, .shape = shape, .value = value}, 0, NULL);
}

Node *node_coordinate(int width, int height, Opcode x_or_y) {
  Shape shape = {width, height, 1, TYPE_f32};
  return create((Node){.kind = NODE_COORDINATE, .shape = shape, .coordinate = x_or_y}, 0, NULL);
}

Node *node_formula(Formula formula, Type operand_type, Node *const *operands) {
  Node fields = {.kind = NODE_FORMULA,
                 .shape = operands[0]->shape,
                 .formula = formula,
                 .operand_type = operand_type};
  fields.shape.type = formula_result(formula, operand_type);
  for (int i = 1; i < formulas[formula].operands; i++)
    fields.shape.channels = MAX(fields.shape.channels, operands[i]->shape.channels);
  return create(fields, formulas[formula].operands, operands);
}

Node *node_cast(Node *input, Type type) {
  if (input->shape.type == type)
    return node_retain(input);
  Node fields = {.kind = NODE_CAST, .shape = input->shape};
  fields.shape.type = type;
  return create(fields, 1, &input);
}

Node *node_pick(Node *input, int channel) {
  if (input->shape.channels == 1)
    return node_retain(input);
  Node fields = {.kind = NODE_PICK, .shape = input->shape, .channel = channel};
  fields.shape.channels = 1;
  return create(fields, 1, &input);
}

Node *node_join(Node *first, Node *second) {
  Node fields = {.kind = NODE_JOIN, .shape = first->shape};
  return shape_make(&fields.shape, first->shape.width, first->shape.height,
                    first->shape.channels + second->shape.channels, first->shape.type)
             ? create(fields, 2, (Node *[]){first, second})
             : NULL;
}

Node *node_view(Node *input, int width, int height, View view) {
  if (width == input->shape.width && height == input->shape.height && !view.left && !view.top)
    return node_retain(input);
  Node fields = {.kind = NODE_VIEW, .view = view};
  return shape_make(&fields.shape, width, height, input->shape.channels, input->shape.type)
             ? create(fields, 1, &input)
             : NULL;
}

Node *node_operation(const Operation *operation, Shape shape, Parameter *parameters,
                     int input_count, Node *const *inputs) {
  Node fields = {
      .kind = NODE_OPERATION, .shape = shape, .operation = operation, .parameters = parameters};
  return create(fields, input_count, inputs);
}

Node *node_upload(const Plane *host) {
  Block *block = pool_take_image(host->shape);
  if (!block)
    return NULL;
  Plane plane = plane_at(block->data, host->shape);
  if (device()->upload(&plane, host))
    return create((Node){.kind = NODE_STORED, .shape = host->shape, .block = block}, 0, NULL);
  pool_give(block);
  return NULL;
}

bool node_download_at(Node *node, int x, int y, const Plane *host) {
  if (!node_evaluate(node))
    return false;
  Plane part = plane_at(node->block->data, node->shape);
  part.data = ROW(u8, part, y) + (i64)x * node->shape.channels * type_bits(node->shape.type) / 8;
  part.shape = host->shape;
  return device()->download(host, &part);
}

bool node_download(Node *node, const Plane *host) {
  bool direct = node->kind == NODE_OPERATION && node->operation->to_host;
  return direct ? node_compute(node, host) : node_download_at(node, 0, 0, host);
}

#include "ops/morphology/pass.h"

#include "base/error.h"
#include "base/settings.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Past this many rows or columns of halo, a second kernel is cheaper than a second stage.
enum { MAX_CHAINED_REACH = 64 };

extern Operation erode_bits_operation;

// A node's parameters are an empty list, and then its passes.
static Passes *passes_after(const Parameter *parameters) { return (Passes *)(parameters + 1); }

const Passes *passes_of(const Task *task) { return passes_after(task->parameters); }

static Stage stage_of(const Pass *pass) {
  Stage stage = {.left = INT_MAX, .top = INT_MAX, .dilate = pass->dilate, .taps = pass->count > 1};
  for (const Box *box = pass->boxes; box < pass->boxes + pass->count; box++) {
    stage.left = MIN(stage.left, box->x);
    stage.top = MIN(stage.top, box->y);
  }
  for (const Box *box = pass->boxes; box < pass->boxes + pass->count; box++) {
    stage.reach_x = (short)MAX(stage.reach_x, box->x - stage.left + box->width - 1);
    stage.reach_y = (short)MAX(stage.reach_y, box->y - stage.top + box->height - 1);
  }
  return stage;
}

static bool can_join(const Node *node, Stage stage, int boxes) {
  if (!settings.fuse || node->kind != NODE_OPERATION || node->operation != &erode_bits_operation ||
      node->input_count > 1 || memcmp(&node->shape, &node->inputs[0]->shape, sizeof(Shape)) != 0)
    return false;
  const Passes *passes = passes_after(node->parameters);
  int across = stage.reach_x, down = stage.reach_y;
  for (int i = 0; i < passes->count; i++)
    across += passes->stages[i].reach_x, down += passes->stages[i].reach_y;
  return passes->count < MAX_STAGES && passes->box_count + boxes <= MAX_BOXES &&
         MAX(across, down) <= MAX_CHAINED_REACH;
}

static int by_width_then_place(const void *first, const void *second) {
  const Box *a = first, *b = second;
  return a->width != b->width ? a->width - b->width : a->x != b->x ? a->x - b->x : a->y - b->y;
}

static void append(Passes *passes, Stage stage, const Pass *pass) {
  Box *boxes = passes->boxes + passes->box_count;
  for (int i = 0; i < pass->count; i++) {
    Box box = pass->boxes[i];
    boxes[i] = (Box){box.x - stage.left, box.y - stage.top, box.width, box.height};
  }
  qsort(boxes, pass->count, sizeof *boxes, by_width_then_place);
  passes->box_count += pass->count;
  stage.end = (short)passes->box_count;
  passes->stages[passes->count++] = stage;
  passes->step = pass->step;
}

Node *node_of_pass(const Operation *operation, Shape shape, const Pass *pass, Node *input,
                   Node *earlier) {
  static const Passes none;
  Stage stage = stage_of(pass);
  bool joins =
      operation == &erode_bits_operation && !earlier && can_join(input, stage, pass->count);
  const Passes *before = joins ? passes_after(input->parameters) : &none;
  size_t size = sizeof(Passes) + before->box_count * sizeof(Box);
  Parameter *parameters = allocate(sizeof(Parameter) + size + pass->count * sizeof(Box));
  if (!parameters)
    return NULL;
  append(memcpy(passes_after(parameters), before, size), stage, pass);
  return node_operation(operation, shape, parameters, earlier ? 2 : 1,
                        (Node *[]){joins ? input->inputs[0] : input, earlier});
}

// Several results from one kernel, which then reads what they share only once.
#include "base/settings.h"
#include "graph/evaluate.h"
#include "graph/plan.h"

// After an operation, a result does better as its epilogue.
static bool is_all_per_pixel(Node *node, u64 walk) {
  bool is = node->kind != NODE_OPERATION;
  for (int i = 0; is && node->walk != walk && i < node->input_count; i++)
    is = is_all_per_pixel(node->inputs[i], walk);
  node->walk = walk;
  return is;
}

static bool may_join(Node *node, Node *const *group, int count) {
  for (int i = 0; i < count; i++)
    if (node == group[i] || memcmp(&node->shape, &group[i]->shape, sizeof(Shape)) != 0)
      return false;
  return settings.fuse && node->kind != NODE_STORED && is_all_per_pixel(node, node_new_walk());
}

static bool evaluate_group(Node *const *group, int count) {
  Shape shape = group[0]->shape;
  Block *blocks[MAX_FUSED_INPUTS] = {NULL};
  Plane outs[MAX_FUSED_INPUTS];
  Node *all = node_operation(&maps_operation, shape, NULL, count, group);
  bool done = all;
  for (int i = 0; done && i < count; i++)
    if ((done = (blocks[i] = pool_take_image(shape))))
      outs[i] = plane_at(blocks[i]->data, shape);
  done = done && node_compute(all, outs);
  node_release(all);
  for (int i = 0; i < count; i++)
    done ? node_store(group[i], blocks[i]) : pool_give(blocks[i]);
  return done;
}

bool nodes_evaluate(Node *const *nodes, int total) {
  for (int count; total; nodes += count, total -= count) {
    count = 0;
    while (total > 1 && count < MIN(total, MAX_FUSED_INPUTS) &&
           may_join(nodes[count], nodes, count))
      count++;
    count = MAX(count, 1);
    if (!(count > 1 ? evaluate_group(nodes, count) : node_evaluate(*nodes)))
      return false;
  }
  return true;
}

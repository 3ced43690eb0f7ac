#include "graph/plan.h"

#include "base/array.h"

static bool add_program(Plan *plan, Step *step, const Node *root, const Node *computed,
                        const Node *head) {
  Lowered *lowered = &step->programs[step->program_count++];
  if (!lower(lowered, &plan->graph, root, computed, head))
    return false;
  for (int i = 0; i < lowered->program.source_count; i++)
    if (lowered->entries[i] >= 0)
      plan->graph.entries[lowered->entries[i]].last_use = plan->step_count - 1;
  return true;
}

static bool add_step(Plan *plan, const Entry *entry) {
  const Node *result = entry->node;
  const Node *node = entry->head >= 0                 ? plan->graph.entries[entry->head].node
                     : result->kind == NODE_OPERATION ? result
                                                      : NULL;
  if (!APPEND(plan->steps, plan->step_count,
              (Step){.result = result->entry,
                     .node = node,
                     .operation = node ? node->operation : &map_operation}))
    return false;
  Step *step = &plan->steps[plan->step_count - 1];
  if (!node)
    return add_program(plan, step, result, result, NULL);
  for (int i = 0; i < node->input_count; i++) {
    if (i >= node->operation->fused_inputs)
      plan->graph.entries[node->inputs[i]->entry].last_use = plan->step_count - 1;
    else if (!add_program(plan, step, node->inputs[i], NULL, NULL))
      return false;
  }
  return !node->operation->epilogue_limit || add_program(plan, step, result, result, node);
}

bool plan_make(Plan *plan, Node *root) {
  *plan = (Plan){0};
  if (!graph_fuse(&plan->graph, root))
    return false;
  for (int i = 0; i < plan->graph.count; i++) {
    const Entry *entry = &plan->graph.entries[i];
    if (entry->in_memory && entry->node->kind != NODE_STORED && !add_step(plan, entry))
      return false;
  }
  return true;
}

void plan_free(Plan *plan) {
  for (int i = 0; i < plan->step_count; i++)
    for (int j = 0; j < plan->steps[i].program_count; j++)
      lowered_free(&plan->steps[i].programs[j]);
  free(plan->steps);
  graph_free(&plan->graph);
}

#include "graph/evaluate.h"

#include "base/error.h"
#include "graph/device.h"
#include "graph/plan.h"
#include <stdlib.h>
#include <string.h>

static Plane plane_of(const Entry *entry) {
  return plane_at((entry->block ? entry->block : entry->node->block)->data, entry->node->shape);
}

static Program bind_sources(const Graph *graph, const Lowered *lowered) {
  for (int i = 0; i < lowered->program.source_count; i++)
    if (lowered->entries[i] >= 0) {
      Plane plane = plane_of(&graph->entries[lowered->entries[i]]);
      lowered->program.sources[i].data = plane.data;
      lowered->program.sources[i].pitch = plane.pitch;
    }
  return lowered->program;
}

static bool run_step(const Graph *graph, const Step *step, const Plane *outs) {
  const Node *node = step->node;
  Task task = {.operation = step->operation, .out = *outs, .outs = outs};
  task.shape = node ? node->shape : task.out.shape;
  task.parameters = node ? node->parameters : NULL;
  task.input_count = node ? node->input_count : 1;
  task.inputs = allocate(task.input_count * sizeof(Input));
  if (!task.inputs)
    return false;
  for (int i = 0; i < task.input_count; i++) {
    task.inputs[i].shape = node ? node->inputs[i]->shape : task.shape;
    if (!node || i < task.operation->fused_inputs)
      task.inputs[i].program = bind_sources(graph, &step->programs[i]);
    else
      task.inputs[i].plane = plane_of(&graph->entries[node->inputs[i]->entry]);
  }
  if (task.operation->epilogue_limit)
    task.epilogue = bind_sources(graph, &step->programs[step->program_count - 1]);
  bool done = device()->run(&task);
  pool_give(task.scratch);
  free(task.inputs);
  return done;
}

// A node that had to be computed twice is likely to be wanted a third time.
static bool worth_keeping(const Node *node) {
  return node->computed_before || (node->kind == NODE_OPERATION && node->operation->keep);
}

// The temporary that a step's result takes the place of, if any.
static Entry *overwritten_by(const Graph *graph, const Step *step) {
  const Node *node = step->node;
  if (!node || !step->operation->folds || node->input_count < 2)
    return NULL;
  Entry *earlier = &graph->entries[node->inputs[1]->entry];
  Shape shape = graph->entries[step->result].node->shape;
  return earlier->block && !memcmp(&shape, &node->shape, sizeof shape) ? earlier : NULL;
}

static bool run_plan(Plan *plan, const Plane *outs) {
  Entry *entries = plan->graph.entries;
  for (int i = 0; i < plan->step_count; i++) {
    const Step *step = &plan->steps[i];
    Entry *result = &entries[step->result];
    current_account = (step->node ? step->node : result->node)->account;
    if (outs && i == plan->step_count - 1)
      return run_step(&plan->graph, step, outs);
    Entry *earlier = overwritten_by(&plan->graph, step);
    result->block = earlier ? earlier->block : pool_take_image(result->node->shape);
    bool done = result->block && run_step(&plan->graph, step, (Plane[]){plane_of(result)});
    if (earlier)
      earlier->block = NULL;
    if (!done)
      return false;
    if (i == plan->step_count - 1 || worth_keeping(result->node)) {
      node_store(result->node, result->block);
      result->block = NULL;
    }
    result->node->computed_before = true;
    if (result->head >= 0)
      entries[result->head].node->computed_before = true;
    for (int j = 0; j < i; j++) {
      Entry *temporary = &entries[plan->steps[j].result];
      if (temporary->last_use == i) {
        pool_give(temporary->block);
        temporary->block = NULL;
      }
    }
  }
  return true;
}

bool node_evaluate(Node *node) { return node->kind == NODE_STORED || node_compute(node, NULL); }

bool node_compute(Node *node, const Plane *outs) {
  Plan plan;
  Account *caller = current_account;
  bool done = plan_make(&plan, node) && device() && run_plan(&plan, outs);
  current_account = caller;
  plan_free(&plan);
  return done;
}

#include "graph/operation.h"

static Operation *operations;

void operation_register(Operation *operation) {
  operation->next = operations;
  operations = operation;
}

const Operation *operation_find(const char *name) {
  const Operation *operation = operations;
  while (operation && !same_text(operation->name, name))
    operation = operation->next;
  return operation;
}

Parameter parameter_list(const Task *task, const char *name) {
  const Parameter *found = task->parameters;
  while (found->name && !same_text(found->name, name))
    found++;
  return *found;
}

double parameter(const Task *task, const char *name) {
  Parameter found = parameter_list(task, name);
  return found.count ? found.values[0] : 0;
}

void *task_scratch(Task *task, i64 bytes) {
  Block *block = pool_take(bytes);
  if (!block)
    return NULL;
  block->next = task->scratch;
  task->scratch = block;
  return block->data;
}

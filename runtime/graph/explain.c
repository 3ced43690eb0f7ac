#include "base/error.h"
#include "graph/evaluate.h"
#include "graph/plan.h"
#include "pixel/type.h"
#include <stdio.h>
#include <stdlib.h>

static void print_program(FILE *out, const Program *program) {
  const char *separator = "";
  for (int i = 0; i < program->length; i++) {
    bool fills = program->length == 1 && program->code[i].opcode == OP_CONSTANT;
    const char *name = fills ? "fill" : instruction_name(&program->code[i]);
    if (name) {
      fprintf(out, "%s%s", separator, name);
      separator = " ";
    }
  }
}

static void print_step(FILE *out, const Plan *plan, int index) {
  const Step *step = &plan->steps[index];
  int inputs = step->program_count - (step->operation->epilogue_limit > 0);
  fprintf(out, "%d. %s", index + 1, step->operation->name);
  for (int i = 0; i < inputs; i++) {
    fputs(i ? ", " : "(", out);
    print_program(out, &step->programs[i].program);
  }
  fputs(inputs ? ")" : "", out);
  if (plan->graph.entries[step->result].head >= 0) {
    fputs(", then ", out);
    print_program(out, &step->programs[inputs].program);
  }
  Shape shape = plan->graph.entries[step->result].node->shape;
  fprintf(out, " -> %dx%dx%d %s\n", shape.width, shape.height, shape.channels,
          type_names[shape.type]);
}

char *node_explain(Node *node) {
  Plan plan;
  char *text = NULL;
  size_t size;
  if (plan_make(&plan, node)) {
    FILE *out = open_memstream(&text, &size);
    for (int i = 0; out && i < plan.step_count; i++)
      print_step(out, &plan, i);
    if (!out || fclose(out) != 0 || !text)
      error_set("out of memory on the host");
  }
  plan_free(&plan);
  return text;
}

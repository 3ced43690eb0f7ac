#include "cuda/kernel_name.h"

#include <stdio.h>
#include <string.h>

bool is_fused(const Launch *launch) {
  bool fused = launch->writes && launch->writes->epilogue.length > 1;
  for (int i = 0; i < MAX_READS && launch->reads[i]; i++)
    fused |= launch->reads[i]->length > 1;
  return fused;
}

static void append(KernelName *name, const char *word) {
  size_t length = strlen(name->text);
  snprintf(name->text + length, sizeof name->text - length, "_%s", word);
}

static void append_program(KernelName *name, const char *link, const Program *program) {
  const char *previous = NULL;
  for (int i = 0; i < program->length; i++) {
    const char *word = instruction_name(&program->code[i]);
    if (!word || word == previous || program->code[i].opcode == OP_LOAD)
      continue;
    if (!previous)
      append(name, link);
    append(name, previous = word);
  }
}

KernelName fused_name(const Launch *launch) {
  KernelName name;
  snprintf(name.text, sizeof name.text, "%s", launch->kernel);
  if (!is_fused(launch))
    return name;
  for (int i = 0; i < MAX_READS && launch->reads[i]; i++)
    append_program(&name, strcmp(name.text, launch->kernel) ? "and" : "of", launch->reads[i]);
  if (launch->writes)
    append_program(&name, "then", &launch->writes->epilogue);
  return name;
}

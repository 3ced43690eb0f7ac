#include "cuda/modules.h"

#include "base/profile.h"
#include "cuda/access.h"
#include "cuda/cache.h"
#include "cuda/compiler.h"
#include "cuda/contraction.h"
#include "cuda/emit.h"
#include "cuda/kernel_name.h"
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 4096 };

typedef struct Loaded {
  u64 key;
  CUmodule module;
  const char *name;
  Kernel kernel;
  struct Loaded *next;
} Loaded;

static Loaded *loaded[BUCKETS];

static u64 hash_int(u64 key, int value) { return hash_bytes(key, &value, sizeof value); }
static u64 hash_text(u64 key, const char *text) { return hash_bytes(key, text, strlen(text)); }

static u64 hash_program(u64 key, const Launch *launch, const Program *program) {
  key = hash_bytes(key, program->code, program->length * sizeof *program->code);
  key = hash_int(key, may_contract(program));
  Access accesses[program->source_count + 1];
  find_accesses(launch, program, accesses);
  return hash_bytes(key, accesses, program->source_count * sizeof *accesses);
}

// Covers all that emit_source looks at.
static u64 structure_of(const Launch *launch) {
  u64 key = hash_int(hash_text(gpu.architecture, launch->file), launch->whole_pixels);
  key = is_fused(launch) ? hash_text(key, launch->kernel) : key;
  for (int i = 0; i < MAX_CONSTANTS && launch->constants[i].name; i++)
    key = hash_int(hash_text(key, launch->constants[i].name), launch->constants[i].value);
  key = hash_bytes(key, launch->table.values, launch->table.count * sizeof(int));
  for (int i = 0; i < MAX_READS && launch->reads[i]; i++)
    key = hash_program(key, launch, launch->reads[i]);
  return launch->writes ? hash_program(~key, launch, &launch->writes->epilogue) : key;
}

static bool load(const Launch *launch, CUmodule *module) {
  char *source = emit_source(launch);
  void *cubin = source ? compile(launch->file, source) : NULL;
  bool done = cubin && (gpu.rehearsal || CU(cuModuleLoadData, module, cubin));
  free(cubin);
  free(source);
  return done;
}

// Kernels of one file with nothing fused into them share a module.
static Loaded *add_kernel(const Launch *launch, u64 key, const Loaded *sibling) {
  Loaded entry = {.key = key, .module = sibling ? sibling->module : NULL, .name = launch->kernel};
  KernelName name = fused_name(launch);
  if (!(sibling || TIMED(COST_COMPILES, load(launch, &entry.module))) ||
      !(gpu.rehearsal || CU(cuModuleGetFunction, &entry.kernel.function, entry.module, name.text)))
    return NULL;
  Loaded *added = allocate(sizeof entry);
  if (added)
    *added = entry;
  return added;
}

Kernel *kernel_for(const Launch *launch) {
  u64 key = structure_of(launch);
  Loaded **link = &loaded[key % BUCKETS], *sibling = NULL;
  for (; *link; link = &(*link)->next)
    if ((*link)->key == key) {
      sibling = *link;
      if (same_text(sibling->name, launch->kernel))
        return &sibling->kernel;
    }
  *link = add_kernel(launch, key, sibling);
  return *link ? &(*link)->kernel : NULL;
}

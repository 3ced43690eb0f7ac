// Checks kernels without a GPU: each task runs on the CPU, after its CUDA schedule has gone through
// the motions for every architecture named.
#include "cuda/compiler.h"
#include "cuda/driver.h"
#include "graph/device.h"
#include <limits.h>
#include <stdlib.h>

static const char *architectures;
static const Backend *cpu;

static bool rehearse(Task *task) {
  for (const char *next = architectures; *next;) {
    char *end;
    int architecture = (int)strtol(next, &end, 10);
    if (end == next)
      return fail("GPUIMG_COMPILE_FOR must be a list such as 75,90, got \"%s\"", architectures);
    next = end + (*end == ',');
    int shared_kib = architecture < 80 ? 64 : architecture < 90 ? 99 : 227;
    gpu = (Gpu){architecture, .multiprocessors = 132, .shared_limit = shared_kib << 10,
                .rehearsal = true};
    bool compiled = task->operation->run_on_cuda(task);
    pool_give(task->scratch);
    task->scratch = NULL;
    if (!compiled)
      return false;
  }
  return cpu->run(task);
}

const Backend *cuda_rehearsal(const char *list) {
  static Backend backend;
  architectures = list;
  cpu = cpu_open();
  backend = *cpu;
  backend.run = rehearse;
  return compiler_open(INT_MAX) ? &backend : NULL;
}

// The CPU back end: images live in host memory, and a task is done when `run` returns.
#include "base/settings.h"
#include "base/threads.h"
#include "graph/device.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, CACHE_LINE = 64, COPY_BYTES_PER_JOB = 1 << 20 };

static void *cpu_allocate(i64 bytes) {
  bool huge = bytes >= 2L * HUGE_PAGE;
  void *memory;
  if (posix_memalign(&memory, huge ? HUGE_PAGE : CACHE_LINE, bytes))
    return NULL;
  if (huge)
    madvise(memory, bytes, MADV_HUGEPAGE); // Page faults would cost more than the first kernel.
  return memory;
}

typedef struct Copy {
  const Plane *to, *from;
  int rows_per_job;
} Copy;

static bool copy_rows(void *context, int job) {
  const Copy *copy = context;
  int first = job * copy->rows_per_job,
      end = MIN(first + copy->rows_per_job, copy->to->shape.height);
  for (int y = first; y < end; y++)
    memcpy(ROW(u8, *copy->to, y), ROW(u8, *copy->from, y), row_bytes(copy->to->shape));
  return true;
}

bool cpu_copy(const Plane *to, const Plane *from) {
  Copy copy = {to, from, (int)CEIL_DIV(COPY_BYTES_PER_JOB, row_bytes(to->shape))};
  return parallel_for(CEIL_DIV(to->shape.height, copy.rows_per_job), copy_rows, &copy);
}

static bool cpu_run(Task *task) {
  stats.kernels++;
  return task->operation->run_on_cpu(task);
}

static bool cpu_sync(void) { return true; }

const Backend *cpu_open(void) {
  static char name[32];
  static Backend backend = {.kind = "cpu",
                            .name = name,
                            .garbage_allowance = 128 << 20,
                            .cache = 4 << 20,
                            .allocate = cpu_allocate,
                            .release = free,
                            .upload = cpu_copy,
                            .download = cpu_copy,
                            .run = cpu_run,
                            .sync = cpu_sync};
  snprintf(name, sizeof name, "%d thread%s", settings.threads, settings.threads == 1 ? "" : "s");
  // With some left for all else, a request fails before the system kills the process.
  backend.memory = host_memory() / 8 * 7;
  return &backend;
}

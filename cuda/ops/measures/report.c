#include "cuda/ops/measures/report.h"

#include "cuda/memory.h"

enum { FEW = 4096, LOOKS_PER_QUERY = 1 << 14 };

// Neither a count, nor a NaN that arithmetic makes.
static const u64 PENDING = ~0ULL;

Report report;
static i64 capacity;

bool report_reserve(i64 count) {
  if (count <= capacity || gpu.rehearsal)
    return true;
  if (report.totals)
    gpu_release(report.totals);
  if (report.host)
    driver.cuMemFreeHost(report.host);
  report = (Report){0}, capacity = 0;
  count = MAX(count, FEW);
  i64 bytes = (count + 1) * (i64)sizeof(u64);
  if (!(report.totals = gpu_allocate(bytes)) || !gpu_fill(report.totals, 0, bytes) ||
      !CU(cuMemHostAlloc, (void **)&report.host, bytes, 0))
    return false;
  report.arrived = (u32 *)(report.totals + count), capacity = count;
  return true;
}

// Numbers arrive some microseconds before the driver knows that their kernel has ended.
static bool have_arrived(i64 count) {
  for (i64 i = 0, looks = 1; i < count; looks++) {
    i += __atomic_load_n(report.host + i, __ATOMIC_ACQUIRE) != PENDING;
    if (looks % LOOKS_PER_QUERY == 0 && driver.cuStreamQuery(gpu.stream) != CUDA_ERROR_NOT_READY)
      return false;
  }
  return true;
}

bool report_run(const Launch *last, i64 count, Task *task, void (*receive)(Task *, const u64 *)) {
  if (gpu.rehearsal)
    return launch(last);
  bool watched = count <= FEW;
  for (i64 i = 0; watched && i < count; i++)
    report.host[i] = PENDING;
  // The script waits for this launch, so another thread would only delay it.
  if (!queue_finish() || !launch(last) ||
      !((watched && have_arrived(count)) || CU(cuStreamSynchronize, gpu.stream)))
    return false;
  receive(task, report.host);
  return true;
}

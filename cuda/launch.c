#include "cuda/launch.h"

#include "cuda/queue.h"
#include "graph/device.h"
#include <string.h>

enum { WARP = 32, BLOCK = 256, MAX_GRID_ROWS = 65535, MAX_PARAMETER_BYTES = 32764 };

typedef struct Parameters {
  void *pointers[MAX_PARAMETERS];
  int count;
  _Alignas(8) u8 bytes[MAX_PARAMETER_BYTES];
  size_t used;
} Parameters;

static bool append(Parameters *parameters, const void *bytes, size_t size) {
  if (size > sizeof parameters->bytes - parameters->used)
    return fail("the expression reads too many images for one kernel; call eval on a part of it");
  if (size)
    memcpy(parameters->bytes + parameters->used, bytes, size);
  parameters->used += size;
  return true;
}

// Lays out the members that the emitter gives the program's struct.
static bool append_program(Parameters *parameters, const Program *program, const Plane *out) {
  parameters->pointers[parameters->count++] = parameters->bytes + parameters->used;
  return (!out || append(parameters, out, sizeof *out)) &&
         append(parameters, program->sources, program->source_count * sizeof(Source)) &&
         append(parameters, program->constants, program->constant_count * sizeof(u64));
}

static bool gather(Parameters *parameters, const Launch *launch) {
  parameters->count = 0;
  parameters->used = 0;
  for (int i = 0; i < MAX_ARGUMENTS && launch->arguments[i]; i++)
    parameters->pointers[parameters->count++] = (void *)launch->arguments[i];
  for (int i = 0; i < MAX_READS && launch->reads[i]; i++)
    if (!append_program(parameters, launch->reads[i], NULL))
      return false;
  return !launch->writes ||
         append_program(parameters, &launch->writes->epilogue, &launch->writes->out);
}

bool launch(const Launch *launch) {
  static Parameters parameters;
  Kernel *kernel = gather(&parameters, launch) ? kernel_for(launch) : NULL;
  if (!kernel)
    return false;
  if (launch->shared > gpu.shared_limit)
    return fail("%s needs %d bytes of shared memory, and the GPU has %d", launch->kernel,
                launch->shared, gpu.shared_limit);
  if (gpu.rehearsal)
    return true;

  if (launch->shared > kernel->shared_allowed) {
    if (!CU(cuFuncSetAttribute, kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            launch->shared))
      return false;
    kernel->shared_allowed = launch->shared;
  }
  stats.kernels++;
  return queue_launch(kernel, launch->grid, launch->shared, parameters.pointers, parameters.count);
}

Grid cover(i64 columns, i64 rows) { return cover_with_tiles(columns, rows, BLOCK); }

Grid cover_with_tiles(i64 columns, i64 rows, unsigned widest) {
  // The widest block that leaves few threads past the end of a row.
  unsigned width = widest;
  while (width > 1 &&
         (width > WARP ? ROUND_UP(columns, width) > columns + columns / 16 : width / 2 >= columns))
    width /= 2;
  i64 block_rows = CEIL_DIV(rows, BLOCK / width), layers = CEIL_DIV(block_rows, MAX_GRID_ROWS);
  return (Grid){{CEIL_DIV(columns, width), CEIL_DIV(block_rows, layers), layers},
                {width, BLOCK / width, 1}};
}

bool gpu_fill(void *memory, u8 byte, i64 bytes) {
  return gpu.rehearsal || CU(cuMemsetD8Async, (CUdeviceptr)memory, byte, bytes, gpu.stream);
}

void *gpu_copy_of(Task *task, const void *host, i64 bytes) {
  void *memory = task_scratch(task, bytes);
  return memory && (gpu.rehearsal ||
                    CU(cuMemcpyHtoDAsync, (CUdeviceptr)memory, host, bytes, gpu.stream))
             ? memory
             : NULL;
}

bool gpu_read(void *host, const void *memory, i64 bytes) {
  memset(host, 0, bytes);
  return gpu.rehearsal || (CU(cuMemcpyDtoHAsync, host, (CUdeviceptr)memory, bytes, gpu.stream) &&
                           CU(cuStreamSynchronize, gpu.stream));
}

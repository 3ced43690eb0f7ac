// What a CUDA schedule works with: launching kernels, and small copies.
#pragma once
#include "cuda/driver.h"
#include "graph/operation.h"

// Gives the operation `id`, declared by OPERATION, its CUDA schedule.
#define CUDA_SCHEDULE(id, schedule)                                                                \
  extern Operation id##_operation;                                                                 \
  AT_LOAD(schedule_##id) { id##_operation.run_on_cuda = (schedule); }                              \
  extern Operation id##_operation

enum { MAX_CONSTANTS = 12, MAX_ARGUMENTS = 16, MAX_READS = 4 };
enum { MAX_PARAMETERS = MAX_ARGUMENTS + MAX_READS + 1 };

typedef struct Dimensions {
  unsigned x, y, z; // 0 stands for 1.
} Dimensions;

typedef struct Grid {
  Dimensions blocks, threads;
} Grid;

// Becomes `constexpr int name = value`. Every new value costs a compile, so pass sizes as
// arguments.
typedef struct Constant {
  const char *name;
  int value;
} Constant;

// Becomes `constexpr int name[] = {values}`.
typedef struct Table {
  const char *name;
  const int *values;
  int count;
} Table;

// The kernel's parameters are `arguments`, then `Input0`, `Input1`... for `reads`, then `Output`
// for `writes`; kernels/program.cuh describes these types. Each list ends at its first empty item.
typedef struct Launch {
  const char *file;   // Under cuda/kernels.
  const char *kernel; // A literal.
  Constant constants[MAX_CONSTANTS];
  Table table;
  Grid grid;
  int shared; // Bytes of dynamic shared memory.
  const void *arguments[MAX_ARGUMENTS];
  const Program *reads[MAX_READS];
  const Task *writes;
  bool whole_pixels; // The x of a narrow image's read or write counts pixels, and not samples.
  bool unaligned;    // The x of read<N> need not be a multiple of N.
} Launch;

bool launch(const Launch *launch);

// Blocks of 256 threads, for a kernel that takes its position from thread_x() and thread_y().
Grid cover(i64 columns, i64 rows);
// The same with blocks at most `widest` threads wide, a power of two.
Grid cover_with_tiles(i64 columns, i64 rows, unsigned widest);

bool gpu_fill(void *memory, u8 byte, i64 bytes);
// A copy in the task's scratch memory.
void *gpu_copy_of(Task *task, const void *host, i64 bytes);
// Waits for the GPU. Gives zeros in a rehearsal.
bool gpu_read(void *host, const void *memory, i64 bytes);

static inline void *as_pointer(CUdeviceptr address) {
  return (void *)address; // NOLINT(performance-no-int-to-ptr): the driver's pointers are integers.
}

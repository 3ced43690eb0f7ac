// Operations: the work that is not per-pixel, and so needs a schedule for each back end.
#pragma once
#include "base/common.h"
#include "memory/pool.h"
#include "pixel/program.h"

typedef struct Task Task;
typedef bool (*Schedule)(Task *task);

typedef struct Operation {
  const char *name;

  // The first `fused_inputs` inputs arrive as programs, into which up to `prologue_limit` per-pixel
  // nodes are fused. The others arrive as planes.
  int fused_inputs, prologue_limit;
  // Above 0, results leave through an epilogue of up to this many per-pixel nodes.
  int epilogue_limit;
  // The CUDA schedule handles narrow images a pixel and not a sample at a time, so its programs may
  // also move samples between channels.
  bool whole_pixels;
  // A prologue that reaches outside an image would cost its kernel more than a pass of its own.
  bool no_borders;
  // A second input is an operation's result that nothing else reads, and may be overwritten in
  // place.
  bool folds;
  // Too dear to compute twice: the result stays with its node even when it was only an input.
  bool keep;
  // The result is numbers for the script, which can only be downloaded. Task.out is then the host's
  // memory, with no padding, and is complete when the schedule returns.
  bool to_host;

  Schedule run_on_cpu, run_on_cuda;
  struct Operation *next;
} Operation;

// Declares an operation beside its CPU schedule. CUDA_SCHEDULE adds the other one.
#define OPERATION(id, ...)                                                                         \
  extern Operation id##_operation;                                                                 \
  AT_LOAD(register_##id) { operation_register(&id##_operation); }                                  \
  Operation id##_operation = {.name = #id, __VA_ARGS__}

void operation_register(Operation *operation);
const Operation *operation_find(const char *name);

// One evaluates its program, and the other each of several, of one shape, into Task.outs.
extern Operation map_operation, maps_operation;

// A named number or list of numbers, as Lua passed it. An array of them ends with a NULL name.
typedef struct Parameter {
  const char *name;
  int count;
  const double *values;
} Parameter;

typedef struct Input {
  Shape shape;
  Program program; // Of a fused input.
  Plane plane;     // Of any other.
} Input;

// One run of an operation.
struct Task {
  const Operation *operation;
  const Parameter *parameters;
  int input_count;
  Input *inputs;
  Shape shape;       // Of what the operation computes.
  Program epilogue;  // From that to `out`, if the operation takes one.
  Plane out;         // Holds garbage at first.
  const Plane *outs; // `out`, and any further results.
  Block *scratch;
};

// One that Lua did not pass is empty as a list and 0 as a number.
Parameter parameter_list(const Task *task, const char *name);
double parameter(const Task *task, const char *name);
static inline int int_parameter(const Task *task, const char *name) {
  return (int)parameter(task, name);
}

// Device memory that holds garbage and lasts as long as the task. For the script's thread only.
void *task_scratch(Task *task, i64 bytes);

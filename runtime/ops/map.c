// The step that is all per-pixel.
#include "cpu/interpreter.h"

static void map_band(Band *band) {
  Plane out = band->task->out;
  Interpreter *interpreter = interpreter_new(band, &band->task->inputs[0].program, out.shape.width);
  for (int y = band->first; y < band->end; y++)
    interpret(interpreter, 0, y, out.shape.width, NULL, ROW(u8, out, y));
}

static bool map(Task *task) {
  i64 work = (i64)row_samples(task->shape) * task->inputs[0].program.length;
  return run_in_bands(task, task->shape.height, work, 0, map_band, NULL);
}

OPERATION(map, .fused_inputs = 1, .run_on_cpu = map);

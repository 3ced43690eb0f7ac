// The steps that are all per-pixel, with one result or several.
#include "cpu/interpreter.h"

enum { PIXELS_AT_ONCE = 1 << 16 };

static bool is_filled(i64 pitch, i64 width, const Instruction *at) {
  return width * at->channels * type_bits(at->type) == 8 * pitch;
}

// Whether each row follows the one before without a gap, so that several pass for one.
static bool rows_run_on(const Program *program, Plane out) {
  for (const Instruction *at = program->code; at <= program_result(program); at++) {
    const Source *source = at->opcode == OP_LOAD ? &program->sources[at->index] : NULL;
    if (source
            ? source->x.border || source->y.border || !is_filled(source->pitch, out.shape.width, at)
            : !at->operand_count && at->opcode != OP_CONSTANT)
      return false;
  }
  return is_filled(out.pitch, out.shape.width, program_result(program));
}

// Several programs take turns, so that they find each other's rows in the cache.
static void map_band(Band *band) {
  const Task *task = band->task;
  int count = task->input_count, width = task->shape.width;
  int rows = CEIL_DIV(PIXELS_AT_ONCE / count / count, width);
  Interpreter *interpreters[count];
  for (int i = 0; i < count; i++)
    rows = rows_run_on(&task->inputs[i].program, task->outs[i]) ? rows : 1;
  for (int i = 0; i < count; i++)
    interpreters[i] = interpreter_new(band, &task->inputs[i].program, width * rows);
  for (int y = band->first; y < band->end; y += rows)
    for (int i = 0; i < count; i++)
      interpret(interpreters[i], 0, y, width * MIN(rows, band->end - y), NULL,
                ROW(u8, task->outs[i], y));
}

static bool map(Task *task) {
  const Program *program = &task->inputs[0].program;
  i64 work =
      (is_bitwise(program) ? row_bytes(task->shape) : row_samples(task->shape)) * program->length;
  return run_in_bands(task, task->shape.height, work * task->input_count, 0, map_band, NULL);
}

OPERATION(map, .fused_inputs = 1, .run_on_cpu = map);
OPERATION(maps, .fused_inputs = 4, .prologue_limit = 256, .whole_pixels = true, .run_on_cpu = map);

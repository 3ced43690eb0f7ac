// The step that is all per-pixel.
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

static void map_band(Band *band) {
  Plane out = band->task->out;
  const Program *program = &band->task->inputs[0].program;
  int width = out.shape.width,
      rows = rows_run_on(program, out) ? CEIL_DIV(PIXELS_AT_ONCE, width) : 1;
  Interpreter *interpreter = interpreter_new(band, program, width * rows);
  for (int y = band->first; y < band->end; y += rows)
    interpret(interpreter, 0, y, width * MIN(rows, band->end - y), NULL, ROW(u8, out, y));
}

static bool map(Task *task) {
  const Program *program = &task->inputs[0].program;
  i64 work =
      (is_bitwise(program) ? row_bytes(task->shape) : row_samples(task->shape)) * program->length;
  return run_in_bands(task, task->shape.height, work, 0, map_band, NULL);
}

OPERATION(map, .fused_inputs = 1, .run_on_cpu = map);

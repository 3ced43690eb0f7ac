#include "cpu/rows.h"

static void *row_buffer(Band *band, Shape shape, int width) {
  shape.width = width;
  return band_scratch(band, shape_pitch(shape));
}

Reader reader_new(Band *band, int input, int width) {
  const Input *from = &band->task->inputs[input];
  return (Reader){&from->program, interpreter_new(band, &from->program, width),
                  row_buffer(band, from->shape, width)};
}

const void *read_row(const Reader *reader, int x, int y, int count) {
  const void *in_place = program_in_place(reader->program, x, y, count);
  if (in_place)
    return in_place;
  interpret(reader->interpreter, x, y, count, NULL, reader->buffer);
  return reader->buffer;
}

Writer writer_new(Band *band, int width) {
  const Task *task = band->task;
  if (task->epilogue.length <= 1)
    return (Writer){.task = task};
  return (Writer){task, interpreter_new(band, &task->epilogue, width),
                  row_buffer(band, task->shape, width)};
}

static void *destination(const Writer *writer, int x, int y) {
  Plane out = writer->task->out;
  return ROW(u8, out, y) + (i64)x * out.shape.channels * type_bits(out.shape.type) / 8;
}

void *begin_row(const Writer *writer, int x, int y) {
  return writer->interpreter ? writer->buffer : destination(writer, x, y);
}

void end_row(const Writer *writer, int x, int y, int count) {
  if (writer->interpreter)
    interpret(writer->interpreter, x, y, count, writer->buffer, destination(writer, x, y));
}

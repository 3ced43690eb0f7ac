#include "ops/morphology/window.h"

#include <limits.h>
#include <stdlib.h>

typedef struct Box {
  int x, y, width, height;
} Box;

typedef struct Builder {
  Window *window;
  int count;
  // A word of bits is dearer to shift than to tap.
  bool bits;
} Builder;

static void add_tap(Builder *builder, int x, int y) {
  builder->window->moves[builder->count++] = (Move){TAP, 2, {x, y}};
}

static void grow(Builder *builder, MoveKind kind, int length, int target) {
  int most = builder->bits && kind == GROW_X ? 1 : 3;
  while (length < target) {
    Move move = {.kind = kind};
    int unit = length;
    for (; move.count < most && length < target; move.count++) {
      length = MIN(length + unit, target);
      move.offsets[move.count] = length - unit;
    }
    builder->window->moves[builder->count++] = move;
  }
}

static int by_length_then_x(const void *first, const void *second) {
  const Box *a = first, *b = second;
  return a->width != b->width ? a->width - b->width : a->x - b->x;
}

// Two taps cover a chord up to twice the table's length, so the table grows only when it must.
static void add_chords(Builder *builder, Box *chords, int count) {
  qsort(chords, count, sizeof *chords, by_length_then_x);
  for (int i = 0, length = 1; i < count; i++) {
    Box chord = chords[i];
    if (builder->bits || chord.width > 2 * length) {
      grow(builder, GROW_X, length, chord.width);
      length = chord.width;
    }
    add_tap(builder, chord.x, chord.y);
    if (chord.width > length)
      add_tap(builder, chord.x + chord.width - length, chord.y);
  }
}

static Stage add_stage(Builder *builder, const double *values, int count) {
  Box boxes[MAX_BOXES];
  Stage stage = {.left = INT_MAX, .top = INT_MAX, .taps = count > 1};
  for (int i = 0; i < count; i++, values += 4) {
    boxes[i] = (Box){(int)values[0], (int)values[1], (int)values[2], (int)values[3]};
    stage.left = MIN(stage.left, boxes[i].x);
    stage.top = MIN(stage.top, boxes[i].y);
  }
  for (Box *box = boxes; box < boxes + count; box++) {
    box->x -= stage.left;
    box->y -= stage.top;
    stage.reach_x = (short)MAX(stage.reach_x, box->x + box->width - 1);
    stage.reach_y = (short)MAX(stage.reach_y, box->y + box->height - 1);
  }
  if (stage.taps) {
    add_chords(builder, boxes, count);
  } else {
    grow(builder, GROW_Y, 1, stage.reach_y + 1);
    grow(builder, GROW_X, 1, stage.reach_x + 1);
  }
  stage.end = (short)builder->count;
  return stage;
}

void window_of(const Task *task, Window *window) {
  Parameter stages = parameter_list(task, "stages");
  const double *boxes = parameter_list(task, "boxes").values;
  *window = (Window){.step_x = MAX(int_parameter(task, "step_x"), 1),
                     .step_y = MAX(int_parameter(task, "step_y"), 1)};
  Builder builder = {window, 0, task->shape.type == TYPE_bit};
  for (int i = 0; i < stages.count; i += 2) {
    int count = (int)stages.values[i];
    Stage stage = add_stage(&builder, boxes, count);
    stage.dilate = stages.values[i + 1] != 0;
    boxes += 4L * count;
    window->stages[window->stage_count++] = stage;
    window->left += stage.left;
    window->top += stage.top;
    window->reach_x += stage.reach_x;
    window->reach_y += stage.reach_y;
  }
}

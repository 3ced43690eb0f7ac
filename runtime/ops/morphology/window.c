#include "ops/morphology/window.h"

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

// Two taps cover a chord up to twice the table's length, so the table grows only when it must.
// The last chord is better off with a third.
static void add_chords(Builder *builder, const Box *chords, int count) {
  for (int i = 0, length = 1; i < count; i++) {
    Box chord = chords[i];
    if (builder->bits || chord.width > (i + 1 < count ? 2 : 3) * length) {
      grow(builder, GROW_X, length, chord.width);
      length = chord.width;
    }
    for (int x = 0; x < chord.width; x += length)
      add_tap(builder, chord.x + MIN(x, chord.width - length), chord.y);
  }
}

void window_of(const Task *task, Window *window) {
  const Passes *passes = passes_of(task);
  bool vertical = passes->stages[0].reach_y > 0;
  *window = (Window){.step_x = vertical ? 1 : passes->step,
                     .step_y = vertical ? passes->step : 1,
                     .stage_count = passes->count};
  Builder builder = {window, 0, task->shape.type == TYPE_bit};
  for (int i = 0, first = 0; i < passes->count; first = passes->stages[i++].end) {
    Stage stage = passes->stages[i];
    if (stage.taps) {
      add_chords(&builder, passes->boxes + first, stage.end - first);
    } else {
      grow(&builder, GROW_Y, 1, stage.reach_y + 1);
      grow(&builder, GROW_X, 1, stage.reach_x + 1);
    }
    stage.end = (short)builder.count;
    window->stages[i] = stage;
    window->left += stage.left;
    window->top += stage.top;
    window->reach_x += stage.reach_x;
    window->reach_y += stage.reach_y;
  }
}

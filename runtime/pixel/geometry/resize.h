// Which samples make each sample of a resized axis, and with what weights. Both C and CUDA.
//
// Pixels are squares, and the two images cover the same ground. Both back ends weigh down the
// columns first, and then across.
#pragma once
#include "pixel/real.h"

typedef enum Method { METHOD_NEAREST, METHOD_LINEAR, METHOD_AREA } Method;

typedef struct Scale {
  Method method;
  int from, to;
} Scale;

// No sample of it has the weight 0, so that a NaN goes no further than it must.
typedef struct Span {
  int first, count;
  f64 head, body, tail; // The weights of the first, of those between, and of the last.
} Span;

// Products of sizes are exact, so whole positions come out whole.
SHARED Span span_of(Scale scale, int i) {
  f64 from = scale.from, to = scale.to;
  Span span = {0, 1, 1, 0, 0};
  if (scale.method == METHOD_AREA) {
    f64 start = i * from, end = start + from, first = floor(start / to), last = ceil(end / to) - 1;
    span.first = (int)first, span.count = (int)MIN(last, from - 1) - span.first + 1;
    if (span.count > 1) {
      span.head = ((first + 1) * to - start) / from, span.body = to / from;
      span.tail = (end - last * to) / from;
    }
    return span;
  }
  f64 centre = (i + 0.5) * from / to;
  f64 at = scale.method == METHOD_NEAREST ? floor(centre) : centre - 0.5;
  at = CLAMP(at, 0, from - 1);
  span.first = (int)at, span.tail = at - span.first;
  span.head = 1 - span.tail, span.count = span.tail > 0 ? 2 : 1;
  return span;
}

#define SPAN_WEIGHT(span, tap)                                                                     \
  ((tap) == 0 ? (span).head : (tap) == (span).count - 1 ? (span).tail : (span).body)

// The most source pixels that `count` pixels in a row can need.
SHARED i64 most_needed(Scale scale, i64 count) {
  return MIN(CEIL_DIV(count * scale.from, scale.to) + 2, scale.from);
}

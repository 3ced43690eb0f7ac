#include "graph/views.h"

#include "graph/fusion.h"

// Along one axis: the part of the image that two views can show, and the offset into that part.
typedef struct Reach {
  int first, size, offset;
} Reach;

// The inner view has `middle` pixels from `inner` on, and the outer one `size` from `outer` on.
// Gives a size of 0 if no single view does the same.
static Reach reach_of(Border border, int whole, i64 inner, int middle, i64 outer, int size) {
  i64 first = 0, end = whole, offset = inner + outer;
  bool overhangs = outer < 0 || outer + size > middle;
  if (border == BORDER_WRAP)
    return (Reach){0, overhangs && middle != whole ? 0 : whole, (int)(offset % whole)};
  if (border == BORDER_REFLECT ||
      (border == BORDER_CONSTANT && (inner >= whole || inner <= -middle)))
    return (Reach){0};
  if (overhangs)
    first = CLAMP(inner, 0, whole - 1), end = CLAMP(inner + middle, first + 1, whole);
  return (Reach){(int)first, (int)(end - first), (int)CLAMP(offset - first, -size, end - first)};
}

Node *node_merged_view(Node *input, int width, int height, View view) {
  Shape middle = input->shape;
  bool overhangs = view.left < 0 || (i64)view.left + width > middle.width || view.top < 0 ||
                   (i64)view.top + height > middle.height;
  if (!overhangs || input->kind != NODE_VIEW || !view_overhang(input) ||
      input->view.border != view.border || BITS_OF(input->view.fill) != BITS_OF(view.fill))
    return node_view(input, width, height, view);
  Node *whole = input->inputs[0];
  Reach x =
      reach_of(view.border, whole->shape.width, input->view.left, middle.width, view.left, width);
  Reach y =
      reach_of(view.border, whole->shape.height, input->view.top, middle.height, view.top, height);
  if (!x.size || !y.size)
    return node_view(input, width, height, view);
  Node *part = node_view(whole, x.size, y.size, (View){.left = x.first, .top = y.first});
  view.left = x.offset, view.top = y.offset;
  Node *result = part ? node_view(part, width, height, view) : NULL;
  node_release(part);
  return result;
}

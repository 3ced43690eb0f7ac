#include "ops/geometry/weave.h"

#include "base/common.h"

#define EACH_ITEM(statement)                                                                       \
  INDEPENDENT for (i64 i = 0; i < count; i++) UNROLLED for (int r = 0; r < STRANDS; r++) statement

#define DEFINE_LOOPS(T)                                                                            \
  VECTORISED static void weave_##T(void *woven, const void *rows, i64 stride, i64 count) {         \
    EACH_ITEM(((T *)woven)[STRANDS * i + r] = ((const T *)rows)[r * stride + i]);                  \
  }                                                                                                \
  VECTORISED static void unweave_##T(void *rows, i64 stride, const void *woven, i64 count) {       \
    EACH_ITEM(((T *)rows)[r * stride + i] = ((const T *)woven)[STRANDS * i + r]);                  \
  }
DEFINE_LOOPS(u8)
DEFINE_LOOPS(u16)
DEFINE_LOOPS(u32)
DEFINE_LOOPS(u64)

void weave(int size, void *woven, const void *rows, i64 stride, i64 count) {
  FOR_SIZE(weave, size)(woven, rows, stride, count);
}

void unweave(int size, void *rows, i64 stride, const void *woven, i64 count) {
  FOR_SIZE(unweave, size)(rows, stride, woven, count);
}

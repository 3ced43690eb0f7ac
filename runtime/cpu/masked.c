#include "cpu/masked.h"

#include "base/common.h"

enum { GROUP = 64, MIXED = 2 };

// 0 or 1 if that is all that the group holds.
SHARED int content_of(const u8 *mask, int left) {
  u8 some = 0, all = 1;
  for (int i = 0; left >= GROUP && i < GROUP; i++)
    some |= mask[i], all &= mask[i];
  return some == all ? all : MIXED;
}

VECTORISED void select_by_mask(const Instruction *select, u8 *out, const u8 *mask, const u8 *on,
                               const u8 *off, u8 *spare, int pixels) {
  int size = type_size(select->type), channels = select->channels;
  for (int first = 0, end; first < pixels; first = end) {
    int content = content_of(mask + first, pixels - first);
    for (end = first + GROUP; end < pixels && content_of(mask + end, pixels - end) == content;)
      end += GROUP;
    i64 count = MIN(end, pixels) - first, at = (i64)first * channels * size;
    if (content != MIXED) {
      memcpy(out + at, (content ? on : off) + at, count * channels * size);
      continue;
    }
    u8 *typed = channels > 1 ? out + at : spare;
    cast_loop(select->type, TYPE_bit)(typed, mask + first, NULL, NULL, count);
    if (channels > 1)
      spread_channel(size, spare, typed, channels, count);
    formula_loop(FORMULA_select, select->type)(out + at, spare, on + at, off + at,
                                               count * channels);
  }
}

// Growing arrays.
#pragma once
#include "base/error.h"
#include <stdlib.h>
#include <string.h>

// Appends `value` to a malloc'ed array of `count` items, or fails. The capacity is implied: the
// next power of two.
#define APPEND(array, count, ...)                                                                  \
  (array_make_room(&(array), count, sizeof *(array)) && ((array)[(count)++] = (__VA_ARGS__), true))

static inline bool array_make_room(void *address_of_array, int count, size_t item_size) {
  enum { FIRST_CAPACITY = 8 };
  if (count && (count < FIRST_CAPACITY || count & (count - 1)))
    return true;
  void *items;
  memcpy(&items, address_of_array, sizeof items);
  items = realloc(items, (count ? 2 * (size_t)count : FIRST_CAPACITY) * item_size);
  if (!items)
    return fail("out of memory on the host");
  memcpy(address_of_array, &items, sizeof items);
  return true;
}

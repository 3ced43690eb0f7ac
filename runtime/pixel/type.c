#include "pixel/type.h"

#include "base/error.h"
#include "pixel/cast.h"
#include <string.h>

#define NAME(T, ...) #T,
const char *const type_names[] = {ALL_TYPES(NAME, ) NULL};

bool shape_make(Shape *shape, i64 width, i64 height, i64 channels, Type type) {
  if (channels < 1 || channels > MAX_CHANNELS)
    return fail("an image has 1 to %d channels, not %lld", MAX_CHANNELS, channels);
  if (width < 1 || height < 1)
    return fail("an image is at least 1x1, not %lldx%lld", width, height);
  if (width > MAX_EXTENT / channels || height > MAX_EXTENT)
    return fail("%lldx%lldx%lld is too large: the limit is %d rows, and as many samples in a row",
                width, height, channels, MAX_EXTENT);
  *shape = (Shape){(int)width, (int)height, (int)channels, type};
  return true;
}

u64 sample_encode(Type type, double value) {
#define ENCODE(T, ...)                                                                             \
  case TYPE_##T:                                                                                   \
    return BITS_OF((T)CAST(T, f64, value));
  switch (type) {
    NUMBER_TYPES(ENCODE, )
  default:
    return IS_ON(value);
  }
}

static double stored_value(Type type, const void *row, i64 index) {
#define GET(T, ...)                                                                                \
  case TYPE_##T:                                                                                   \
    return ((const T *)row)[index];
  switch (type) {
    NUMBER_TYPES(GET, )
  default:
    return ((const u8 *)row)[index / 8] >> index % 8 & 1;
  }
}

double sample_get(Type type, const void *row, i64 index) {
  double value = stored_value(type, row, index);
  return isnan(value) ? NAN : value;
}

void sample_set(Type type, void *row, i64 index, double value) {
  u64 bits = sample_encode(type, value);
  u8 *bytes = row;
  if (type == TYPE_bit)
    bytes[index / 8] = (bytes[index / 8] & ~(1 << index % 8)) | bits << index % 8;
  else
    memcpy(bytes + index * type_size(type), &bits, type_size(type));
}

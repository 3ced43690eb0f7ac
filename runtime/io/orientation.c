#include "io/orientation.h"

#include "base/threads.h"
#include <string.h>

enum { TAG_ORIENTATION = 274, TAG_X_RESOLUTION = 282, TAG_Y_RESOLUTION = 283, TAG_UNIT = 296 };
enum { EXIF_LONG = 4, UNIT_INCH = 2, UNIT_CENTIMETRE = 3, ENTRY_BYTES = 12 };

typedef struct Block {
  const u8 *data;
  size_t bytes;
} Block;

// 0 past the end.
static u32 number_at(Block block, size_t offset, int bytes) {
  u32 number = 0;
  for (int i = 0; i < bytes && offset + bytes <= block.bytes; i++)
    number = number << 8 | block.data[offset + (block.data[0] == 'M' ? i : bytes - 1 - i)];
  return number;
}

static double fraction_at(Block block, size_t offset) {
  double denominator = number_at(block, offset + 4, 4);
  return denominator ? number_at(block, offset, 4) / denominator : 0;
}

Exif exif_parse(const u8 *data, size_t bytes) {
  Block block = {data, bytes};
  Exif exif = {.orientation = 1};
  u32 unit = UNIT_INCH;
  size_t entry = (size_t)number_at(block, 4, 4) + 2;
  for (u32 left = number_at(block, entry - 2, 2); left; left--, entry += ENTRY_BYTES) {
    u32 tag = number_at(block, entry, 2), offset = number_at(block, entry + 8, 4);
    u32 value =
        number_at(block, entry + 2, 2) == EXIF_LONG ? offset : number_at(block, entry + 8, 2);
    if (tag == TAG_ORIENTATION && value >= 1 && value <= 8)
      exif.orientation = (int)value;
    else if (tag == TAG_X_RESOLUTION)
      exif.x_dpi = fraction_at(block, offset);
    else if (tag == TAG_Y_RESOLUTION)
      exif.y_dpi = fraction_at(block, offset);
    else if (tag == TAG_UNIT)
      unit = value;
  }
  double per_inch = unit == UNIT_INCH ? 1 : unit == UNIT_CENTIMETRE ? 2.54 : 0;
  exif.x_dpi *= per_inch;
  exif.y_dpi *= per_inch;
  return exif;
}

Shape oriented_shape(Shape stored, int orientation) {
  return orientation_transposes(orientation)
             ? (Shape){stored.height, stored.width, stored.channels, stored.type}
             : stored;
}

enum { BLOCK = 64 }; // So that a transposed block stays in the cache.

typedef struct Turn {
  Plane result;
  const u8 *corner; // The pixel that becomes the top left one.
  i64 x_step, y_step, pixel_bytes;
} Turn;

SHARED void turn_rows(Turn turn, int top, i64 pixel_bytes) {
  Shape shape = turn.result.shape;
  for (int left = 0; left < shape.width; left += BLOCK)
    for (int y = top; y < MIN(top + BLOCK, shape.height); y++)
      for (int x = left; x < MIN(left + BLOCK, shape.width); x++)
        memcpy(ROW(u8, turn.result, y) + x * pixel_bytes,
               turn.corner + x * turn.x_step + y * turn.y_step, pixel_bytes);
}

static bool turn_band(void *context, int band) {
  Turn turn = *(Turn *)context;
  if (turn.pixel_bytes == 1) // A constant size makes the copy a move.
    turn_rows(turn, band * BLOCK, 1);
  else if (turn.pixel_bytes == 3)
    turn_rows(turn, band * BLOCK, 3);
  else
    turn_rows(turn, band * BLOCK, turn.pixel_bytes);
  return true;
}

bool orient(HostImage *image, int orientation) {
  if (orientation < 2 || orientation > 8)
    return true;
  Plane stored = image->plane;
  Shape shape = oriented_shape(stored.shape, orientation);
  HostImage upright = {0};
  if (!shape_make(&shape, shape.width, shape.height, shape.channels, shape.type) ||
      !host_image_reserve(&upright, shape))
    return false;

  bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  bool transposes = orientation_transposes(orientation);
  i64 pixel_bytes = (i64)shape.channels * type_size(shape.type);
  i64 along = from_right ? -pixel_bytes : pixel_bytes;
  i64 down = from_bottom ? -stored.pitch : stored.pitch;
  const u8 *corner = ROW(u8, stored, from_bottom ? stored.shape.height - 1 : 0) +
                     (from_right ? stored.shape.width - 1 : 0) * pixel_bytes;
  Turn turn = {upright.plane, corner, transposes ? down : along, transposes ? along : down,
               pixel_bytes};
  parallel_for(CEIL_DIV(shape.height, BLOCK), turn_band, &turn);
  host_image_free(image);
  *image = upright;
  return true;
}

// NumPy's .npy: arrays of (height, width) or (height, width, channels). Its bool is our `bit`.
#include "io/samples.h"
#include "pixel/bits.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char MAGIC[6] = {(char)0x93, 'N', 'U', 'M', 'P', 'Y'};
enum { MAX_HEADER_BYTES = 10000, HEADER_ALIGNMENT = 64, PREFIX_BYTES = sizeof MAGIC + 4 };

typedef struct Array {
  Storage storage;
  bool boolean, fortran;
  i64 height, width, channels;
  Plane image;
} Array;

// The header is a Python dictionary. This finds the text of a key's value.
static const char *value_of(const char *header, const char *key) {
  const char *found = strstr(header, key);
  return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_type(const char *text, Array *array) {
  char *end = NULL;
  bool numeric = *text && strchr("<>|=", text[0]) && text[1] && strchr("buif", text[1]);
  long bytes = numeric ? strtol(text + 2, &end, 10) : 0;
  array->boolean = numeric && text[1] == 'b';
  if (bytes < 1 || bytes > (array->boolean ? 1 : 8) || (bytes & (bytes - 1)))
    return fail("an image holds bool, integers or floats of up to 64 bits, not dtype \"%.*s\"",
                (int)MIN(strcspn(text, "'\""), 16), text);
  array->storage = (Storage){array->boolean ? KIND_UNSIGNED : (SampleKind)text[1], 8 * (int)bytes,
                             text[0] == '>'};
  return true;
}

static bool parse_shape(const char *text, Array *array) {
  if (*text != '(' || !strchr(text, ')'))
    return fail("the header has no shape");
  i64 sizes[3] = {1, 1, 1};
  int count = 0;
  for (char *end; text += strspn(text, "(, L"), isdigit((u8)*text); text = end, count++)
    sizes[MIN(count, 2)] = strtoll(text, &end, 10);
  if (*text != ')')
    return fail("the header's shape is not a list of sizes");
  if (count < 1 || count > 3)
    return fail("an image has 1 to 3 dimensions (height, width, channels), not %d", count);
  array->height = count == 1 ? 1 : sizes[0];
  array->width = count == 1 ? sizes[0] : sizes[1];
  array->channels = sizes[2];
  return true;
}

static bool read_header(Reading *reading, Array *array) {
  u8 start[sizeof MAGIC + 2];
  u32 length = 0;
  char header[MAX_HEADER_BYTES + 1] = "";
  if (!reading_get(reading, start, sizeof start))
    return false;
  int version = start[sizeof MAGIC];
  if (version < 1 || version > 3)
    return fail("NPY version %d is not supported", version);
  if (!reading_get(reading, &length, version == 1 ? 2 : 4))
    return false;
  if (length > MAX_HEADER_BYTES)
    return fail("the header has %u bytes, and the limit is %d", length, MAX_HEADER_BYTES);
  if (!reading_get(reading, header, length))
    return false;
  const char *order = value_of(header, "fortran_order");
  array->fortran = !strncmp(order, "True", 4);
  if (!array->fortran && strncmp(order, "False", 5) != 0)
    return fail("the header has no fortran_order");
  return parse_type(value_of(header, "descr"), array) &&
         parse_shape(value_of(header, "shape"), array);
}

static bool take_row(void *context, int y, u8 *stored) {
  const Array *array = context;
  Plane image = array->image;
  if (!array->boolean)
    return samples_decode(ROW(u8, image, y), 1, stored, row_samples(image.shape), array->storage);
  bits_pack(ROW(u8, image, y), stored, row_samples(image.shape));
  return true;
}

// In Fortran order a line is one channel of a column.
static bool take_column(void *context, int line, u8 *stored) {
  const Array *array = context;
  Plane image = array->image;
  i64 sample = line % array->width * array->channels + line / array->width;
  int size = type_size(image.shape.type);
  if (!array->boolean)
    return samples_decode(image.data + sample * size, image.pitch / size, stored, array->height,
                          array->storage);
  for (i64 y = 0; y < array->height; y++)
    if (stored[y]) // Another thread may have the byte's other columns.
      __atomic_fetch_or(ROW(u8, image, y) + sample / 8, 1 << sample % 8, __ATOMIC_RELAXED);
  return true;
}

static bool read_samples(Reading *reading, Array *array) {
  Shape shape = reading->shape;
  i64 size = array->storage.bits / 8;
  array->image = reading->image->plane;
  if (!array->fortran)
    return reading_lines(reading, shape.height, row_samples(shape) * size, take_row, array);
  if (array->boolean && reading_has(reading, (double)row_samples(shape) * shape.height))
    memset(array->image.data, 0, shape_bytes(shape));
  return reading_lines(reading, row_samples(shape), shape.height * size, take_column, array);
}

static bool npy_read(Reading *reading) {
  Array array;
  Type type;
  return read_header(reading, &array) && storage_type(array.storage, &type) &&
         reading_begin(reading, array.width, array.height, array.channels,
                       array.boolean ? TYPE_bit : type) &&
         (!reading->image || read_samples(reading, &array));
}

static void write_header(FILE *file, Shape shape) {
  char channels[16] = "", header[128];
  if (shape.channels > 1)
    snprintf(channels, sizeof channels, ", %d", shape.channels);
  int size = type_size(shape.type);
  int used = snprintf(
      header, sizeof header, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%d, %d%s), }",
      size == 1 ? '|' : '<', shape.type == TYPE_bit ? 'b' : (char)storage_of(shape.type).kind, size,
      shape.height, shape.width, channels);
  int length = ROUND_UP(PREFIX_BYTES + used + 1, HEADER_ALIGNMENT) - PREFIX_BYTES;
  fprintf(file, "%.6s%c%c%c%c%-*s\n", MAGIC, 1, 0, length, 0, length - 1, header);
}

static bool npy_write(FILE *file, const Writing *writing) {
  Plane image = writing->image;
  bool boolean = image.shape.type == TYPE_bit;
  i64 bytes = unpacked_row_bytes(image.shape);
  write_header(file, image.shape);
  u8 *unpacked = allocate(boolean ? bytes : 0);
  bool done = unpacked;
  for (int y = 0; done && y < image.shape.height; y++) {
    if (boolean)
      bits_unpack(unpacked, ROW(u8, image, y), 0, bytes);
    done = file_put(file, boolean ? unpacked : ROW(u8, image, y), bytes);
  }
  free(unpacked);
  return done;
}

static bool npy_recognises(const u8 *signature) { return !memcmp(signature, MAGIC, sizeof MAGIC); }

const Format npy_format = {.name = "NPY",
                           .extensions = {".npy"},
                           .recognises = npy_recognises,
                           .read = npy_read,
                           .write = npy_write};

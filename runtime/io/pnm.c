// The Netpbm family: PBM, PGM and PPM as text or bytes, PAM, and PFM for floats.
#include "io/samples.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_SIZE = 64 };

typedef struct Header {
  char kind; // The character after the P.
  i64 width, height, channels, maximum;
} Header;

typedef struct Reader {
  Header header;
  Storage storage;
  Plane image;
} Reader;

// The next character, where a comment counts as the end of its line.
static int next_character(FILE *file) {
  int c = getc_unlocked(file);
  if (c == '#')
    while (c != '\n' && c != '\r' && c != EOF)
      c = getc_unlocked(file);
  return c;
}

static int next_visible(FILE *file) {
  int c = next_character(file);
  while (isspace(c))
    c = next_character(file);
  return c;
}

// Also takes the one white space after the word.
static bool read_word(FILE *file, char word[WORD_SIZE]) {
  int length = 0;
  for (int c = next_visible(file); c != EOF && !isspace(c); c = next_character(file))
    if (length + 1 < WORD_SIZE)
      word[length++] = isprint(c) ? (char)c : '?';
  word[length] = 0;
  return length || fail("the file is truncated");
}

static bool read_number(FILE *file, const char *meaning, i64 *number) {
  char word[WORD_SIZE], *end;
  if (!read_word(file, word))
    return false;
  *number = strtoll(word, &end, 10);
  return (isdigit(*word) && !*end) || fail("%s must be a whole number, got \"%s\"", meaning, word);
}

static bool read_pam_header(FILE *file, Header *header) {
  for (char word[WORD_SIZE]; read_word(file, word);) {
    i64 *field = !strcmp(word, "WIDTH")    ? &header->width
                 : !strcmp(word, "HEIGHT") ? &header->height
                 : !strcmp(word, "DEPTH")  ? &header->channels
                 : !strcmp(word, "MAXVAL") ? &header->maximum
                                           : NULL;
    if (!strcmp(word, "ENDHDR"))
      return true;
    if (field && !read_number(file, word, field))
      return false;
  }
  return false;
}

static bool is_bitmap(Header header) { return header.kind == '1' || header.kind == '4'; }
static bool is_float(char kind) { return kind == 'f' || kind == 'F'; }

// Up to a PFM's scale.
static bool read_header(Reading *reading, Header *header) {
  char magic[2];
  if (!reading_get(reading, magic, sizeof magic))
    return false;
  char kind = magic[1];
  *header = (Header){.kind = kind, .channels = strchr("36F", kind) ? 3 : 1};
  if (kind == '7')
    return read_pam_header(reading->file, header);
  header->maximum = 1;
  return read_number(reading->file, "the width", &header->width) &&
         read_number(reading->file, "the height", &header->height) &&
         (is_bitmap(*header) || is_float(kind) ||
          read_number(reading->file, "the maximum", &header->maximum));
}

// A header with Windows line ends leaves one byte of its own before the samples.
static bool read_binary(Reading *reading, Reader *reader, TakeLine take) {
  FILE *file = reading->file;
  i64 bytes = CEIL_DIV((i64)row_samples(reading->shape) * reader->storage.bits, 8);
  if (reading->file_bytes - ftello(file) == bytes * reading->shape.height + 1) {
    fseeko(file, -1, SEEK_CUR);
    int last = getc(file), next = getc(file);
    if (last != '\r' || next != '\n')
      ungetc(next, file);
  }
  return reading_lines(reading, reading->shape.height, bytes, take, reader);
}

static bool within_maximum(i64 value, Header header) {
  return value <= header.maximum ||
         fail("a sample is %lld, above the header's maximum of %lld", value, header.maximum);
}

static bool read_text_row(FILE *file, Header header, Shape shape, void *row) {
  for (int i = 0; i < row_samples(shape); i++) {
    i64 value;
    if (is_bitmap(header)) {
      int digit = next_visible(file);
      if (digit != '0' && digit != '1')
        return fail("%s", digit == EOF ? "the file is truncated" : "a sample is neither 0 nor 1");
      value = digit - '0';
    } else if (!read_number(file, "a sample", &value) || !within_maximum(value, header)) {
      return false;
    }
    sample_set(shape.type, row, i, (double)value);
  }
  return true;
}

static void scale_row(Header header, u8 *row, i64 count) {
  if (is_bitmap(header)) // Where 1 is black.
    for (i64 i = 0; i < count; i++)
      row[i] ^= 1;
  if (header.maximum < 255)
    samples_stretch(row, count, (int)header.maximum);
}

static bool read_text(FILE *file, Header header, Plane image) {
  for (int y = 0; y < image.shape.height; y++) {
    if (!read_text_row(file, header, image.shape, ROW(u8, image, y)))
      return false;
    scale_row(header, ROW(u8, image, y), row_samples(image.shape));
  }
  return true;
}

static bool take_row(void *context, int y, u8 *stored) {
  const Reader *reader = context;
  u8 *row = ROW(u8, reader->image, y);
  int bits = reader->storage.bits, count = row_samples(reader->image.shape), highest = 0;
  if (!samples_decode(row, 1, stored, count, reader->storage))
    return false;
  if (reader->header.maximum != (1 << bits) - 1)
    for (i64 i = 0; i < count; i++)
      highest = MAX(highest, bits == 16 ? ((u16 *)row)[i] : row[i]);
  scale_row(reader->header, row, count);
  return within_maximum(highest, reader->header);
}

static bool pnm_read(Reading *reading) {
  Header header;
  if (!read_header(reading, &header))
    return false;
  if (header.maximum < 1 || header.maximum > HIGHEST(u16))
    return fail("the maximum must be from 1 to 65535, got %lld", header.maximum);
  Type type = header.maximum > 255 ? TYPE_u16 : TYPE_u8;
  if (!reading_begin(reading, header.width, header.height, header.channels, type))
    return false;
  if (!reading->image)
    return true;

  Storage storage = {KIND_UNSIGNED, is_bitmap(header) ? 1 : type_bits(type), type == TYPE_u16};
  Reader reader = {header, storage, reading->image->plane};
  return header.kind <= '3' ? read_text(reading->file, header, reader.image)
                            : read_binary(reading, &reader, take_row);
}

static char kind_for(const Writing *writing) {
  Shape shape = writing->image.shape;
  if (!strcmp(writing->extension, ".pam"))
    return '7';
  if (shape.channels == 3)
    return '6';
  return shape.type == TYPE_bit && strcmp(writing->extension, ".pgm") != 0 ? '4' : '5';
}

static void write_header(FILE *file, char kind, Shape shape) {
  static const char *const tuples[] = {"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
  int maximum = shape.type == TYPE_u16 ? 65535 : 255;
  if (kind != '7') {
    fprintf(file, "P%c\n%d %d\n", kind, shape.width, shape.height);
    if (kind != '4')
      fprintf(file, "%d\n", maximum);
    return;
  }
  fprintf(file, "P7\nWIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %d\n", shape.width, shape.height,
          shape.channels, maximum);
  if (shape.channels <= 4)
    fprintf(file, "TUPLTYPE %s\n", tuples[shape.channels - 1]);
  fputs("ENDHDR\n", file);
}

static bool pnm_write(FILE *file, const Writing *writing) {
  const Plane *image = &writing->image;
  char kind = kind_for(writing);
  write_header(file, kind, image->shape);
  i64 bytes = kind == '4' ? row_bytes(image->shape) : unpacked_row_bytes(image->shape);
  u8 *stored = allocate(bytes);
  bool done = stored;
  for (int y = 0; done && y < image->shape.height; y++) {
    if (kind == '4')
      bits_for_file(stored, ROW(u8, *image, y), image->shape.width, true);
    else
      row_for_file(stored, image, y);
    done = file_put(file, stored, bytes);
  }
  free(stored);
  return done;
}

static bool pnm_holds(const Writing *writing) {
  Shape shape = writing->image.shape;
  const char *name = writing->extension;
  bool grey = shape.channels == 1, color = shape.channels == 3;
  if (!strcmp(name, ".pbm") && shape.type != TYPE_bit)
    return fail(".pbm cannot hold %s samples: use threshold or cast(\"bit\"), or save as .pgm",
                type_names[shape.type]);
  if (!holds_unsigned(name, shape.type, TYPE_u16))
    return false;
  if (!strcmp(name, ".ppm"))
    return holds_channels(name, shape, color, "3 channels");
  if (!strcmp(name, ".pnm"))
    return holds_channels(name, shape, grey || color, "1 or 3 channels");
  return !strcmp(name, ".pam") || holds_channels(name, shape, grey, "1 channel");
}

static bool pnm_recognises(const u8 *signature) {
  return signature[0] == 'P' && signature[1] >= '1' && signature[1] <= '7' &&
         (isspace(signature[2]) || signature[2] == '#');
}

const Format pnm_format = {.name = "PNM",
                           .extensions = {".pbm", ".pgm", ".ppm", ".pnm", ".pam"},
                           .recognises = pnm_recognises,
                           .read = pnm_read,
                           .holds = pnm_holds,
                           .write = pnm_write};

// PFM's rows run from the bottom up.
static bool take_float_row(void *context, int line, u8 *stored) {
  const Reader *reader = context;
  Plane image = reader->image;
  return samples_decode(ROW(u8, image, image.shape.height - 1 - line), 1, stored,
                        row_samples(image.shape), reader->storage);
}

// Only the sign of the scale counts: negative is little-endian.
static bool pfm_read(Reading *reading) {
  Header header;
  char scale[WORD_SIZE];
  if (!read_header(reading, &header) || !read_word(reading->file, scale))
    return false;
  if (strspn(scale, "+-.,eE0123456789") != strlen(scale))
    return fail("the scale must be a number, got \"%s\"", scale);
  if (!reading_begin(reading, header.width, header.height, header.channels, TYPE_f32))
    return false;
  if (!reading->image)
    return true;
  Reader reader = {header, {KIND_FLOAT, 32, *scale != '-'}, reading->image->plane};
  return read_binary(reading, &reader, take_float_row);
}

static bool pfm_write(FILE *file, const Writing *writing) {
  Plane image = writing->image;
  fprintf(file, "P%c\n%d %d\n-1.0\n", image.shape.channels == 3 ? 'F' : 'f', image.shape.width,
          image.shape.height);
  bool done = true;
  for (int y = image.shape.height - 1; done && y >= 0; y--)
    done = file_put(file, ROW(u8, image, y), row_bytes(image.shape));
  return done;
}

static bool pfm_holds(const Writing *writing) {
  Shape shape = writing->image.shape;
  if (shape.type != TYPE_f32)
    return fail("PFM cannot hold %s samples: use cast(\"f32\"), or save as .tif or .npy",
                type_names[shape.type]);
  return holds_channels("PFM", shape, shape.channels == 1 || shape.channels == 3,
                        "1 or 3 channels");
}

static bool pfm_recognises(const u8 *signature) {
  return signature[0] == 'P' && is_float((char)signature[1]) && isspace(signature[2]);
}

const Format pfm_format = {.name = "PFM",
                           .extensions = {".pfm"},
                           .recognises = pfm_recognises,
                           .read = pfm_read,
                           .holds = pfm_holds,
                           .write = pfm_write};

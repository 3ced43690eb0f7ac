#include "base/common.h"
#include "base/profile.h"
#include "io/format.h"
#include "io/orientation.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const Format *const formats[] = {&png_format, &jpeg_format, &tiff_format,
                                        &pnm_format, &pfm_format,  &npy_format};
const char image_format_names[] = "PNG, JPEG, TIFF, PNM, PFM, NPY";

// The first bytes often tell what a file really is: a web page, a GIF, text with a byte order mark.
static bool fail_as_unknown(const u8 *signature, int bytes) {
  char text[4 * SIGNATURE_BYTES + 1] = "", *end = text;
  for (int i = 0; i < bytes; i++)
    end +=
        sprintf(end, signature[i] >= ' ' && signature[i] <= '~' ? "%c" : "\\x%02X", signature[i]);
  return fail("its signature, \"%s\", is that of no known format (%s)", text, image_format_names);
}

static bool read_content(Reading *reading) {
  struct stat status;
  if (fstat(fileno(reading->file), &status) != 0)
    return fail("%s", strerror(errno));
  if (!S_ISREG(status.st_mode))
    return fail("it is a %s, not a file", S_ISDIR(status.st_mode) ? "folder" : "pipe or a device");
  reading->file_bytes = status.st_size;
  reading->orientation = reading->pages = 1;

  u8 signature[SIGNATURE_BYTES] = {0};
  if (!fread(signature, 1, sizeof signature, reading->file))
    return fail("%s", ferror(reading->file) ? strerror(errno) : "the file is empty");
  if (fseeko(reading->file, 0, SEEK_SET) != 0)
    return fail("%s", strerror(errno));
  for (int i = 0; i < COUNT_OF(formats); i++) {
    if (!formats[i]->recognises(signature))
      continue;
    if (reading->options.page && !formats[i]->has_pages)
      return fail("there is no page %d: a %s file has only page 0", reading->options.page,
                  formats[i]->name);
    return formats[i]->read(reading) &&
           (!reading->image || orient(reading->image, reading->orientation));
  }
  return fail_as_unknown(signature, (int)MIN(status.st_size, SIGNATURE_BYTES));
}

static bool read_file(const char *path, Reading *reading) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  reading->file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
  if (!reading->file)
    return fail("%s: %s", path, strerror(errno));
  bool done = read_content(reading);
  fclose(reading->file);
  return done || fail("%s: %s", path, error_message());
}

bool image_load(const char *path, LoadOptions options, HostImage *image) {
  Reading reading = {.options = options, .image = image};
  return TIMED(COST_CODECS, read_file(path, &reading));
}

bool image_pages(const char *path, int *pages) {
  Reading reading = {.count_pages = true};
  bool done = read_file(path, &reading);
  *pages = reading.pages;
  return done;
}

i64 image_bytes(const char *path) {
  Reading reading = {0};
  return read_file(path, &reading) ? shape_bytes(reading.shape) : 0;
}

bool metadata_load(const char *path, Shape shape, Metadata *metadata) {
  Reading reading = {.metadata = metadata};
  if (!read_file(path, &reading))
    return false;
  if (orientation_transposes(reading.orientation)) {
    double x_dpi = metadata->x_dpi;
    metadata->x_dpi = metadata->y_dpi;
    metadata->y_dpi = x_dpi;
  }
  Shape own = oriented_shape(reading.shape, reading.orientation);
  return (own.width == shape.width && own.height == shape.height) ||
         fail("%s is %dx%d, so its metadata does not fit a %dx%d image", path, own.width,
              own.height, shape.width, shape.height);
}

void metadata_free(Metadata *metadata) {
  for (int i = 0; i < GEO_TAG_COUNT; i++)
    free(metadata->geo[i].values);
  *metadata = (Metadata){0};
}

bool holds_unsigned(const char *format, Type type, Type widest) {
  return type == TYPE_bit || type == TYPE_u8 || type == widest ||
         fail("%s cannot hold %s samples: use rescale(\"u8\") or cast(\"%s\"), or save as .tif or "
              ".npy",
              format, type_names[type], type_names[widest]);
}

bool holds_channels(const char *format, Shape shape, bool fits, const char *allowed) {
  return fits || fail("%s holds %s, not %d: use extract, or save as .tif or .npy", format, allowed,
                      shape.channels);
}

typedef struct Saving {
  const Format *format;
  Writing writing;
} Saving;

static bool choose_format(Saving *saving, const char *path) {
  const char *extension = strrchr(path, '.');
  for (int i = 0; extension && i < COUNT_OF(formats); i++)
    for (const char *const *known = formats[i]->extensions; *known; known++)
      if (!strcasecmp(extension, *known)) {
        saving->format = formats[i];
        saving->writing.extension = *known;
        return true;
      }
  return fail("the name must end in .png, .jpg, .tif, .pbm, .pgm, .ppm, .pnm, .pam, .pfm or .npy");
}

static bool takes_options(const Format *format, const SaveOptions *options) {
  if (options->quality && !format->has_quality)
    return fail("%s is lossless: quality is for JPEG", format->name);
  if (options->compression && !format->has_compression)
    return fail("%s has no choice of compression: that is for PNG and TIFF", format->name);
  for (int i = 0; i < GEO_TAG_COUNT; i++)
    if (options->metadata.geo[i].count && !format->has_position)
      return fail("%s cannot hold a GeoTIFF position: save as .tif, or drop metadata_from",
                  format->name);
  return !options->metadata.x_dpi || format->has_resolution ||
         fail("%s cannot hold a resolution: save as .png or .tif, or drop metadata_from",
              format->name);
}

static bool prepare(Saving *saving, const char *path) {
  return (choose_format(saving, path) && takes_options(saving->format, saving->writing.options) &&
          (!saving->format->holds || saving->format->holds(&saving->writing))) ||
         fail("%s: %s", path, error_message());
}

bool image_can_save(const char *path, Shape shape, const SaveOptions *options) {
  return prepare(&(Saving){.writing = {.image.shape = shape, .options = options}}, path);
}

static bool write_content(FILE *file, void *context) {
  Saving *saving = context;
  return saving->format->write(file, &saving->writing);
}

bool image_save(const char *path, const Plane *image, const SaveOptions *options) {
  Saving saving = {.writing = {.image = *image, .options = options}};
  return prepare(&saving, path) && TIMED(COST_CODECS, file_write(path, write_content, &saving));
}

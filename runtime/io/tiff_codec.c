#include "io/tiff_codec.h"

#include "base/common.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// What has happened on this thread since the last check.
static _Thread_local struct {
  char cause[512];
  bool damaged, ran_out;
} seen;

static void on_error(const char *module, const char *format, va_list arguments) {
  (void)module;
  if (seen.damaged)
    return;
  vsnprintf(seen.cause, sizeof seen.cause, format, arguments);
  if (strstr(seen.cause, "directory (0 elements")) // libtiff blames the memory.
    strcpy(seen.cause, "damaged TIFF: a page's directory is empty");
  // A tag with a value out of range is dropped, and the call fails if it needed that one.
  seen.damaged = !strstr(format, "Bad value");
}

static void forget(void) {
  *seen.cause = seen.damaged = seen.ran_out = false;
  errno = 0;
}

// Most warnings are about tags. These are about pixels that a decoder then makes up, or about a tag
// that was cut off.
static void on_warning(const char *module, const char *format, va_list arguments) {
  static const char *const decoders[] = {"Fax3Decode", "Fax4Decode", "JPEGLib", "PackBitsDecode"};
  bool damage = strstr(format, "IO error") || strstr(format, "Improper JPEG strip");
  for (int i = 0; module && i < COUNT_OF(decoders); i++)
    damage |= !strncmp(module, decoders[i], strlen(decoders[i]));
  if (damage)
    on_error(module, format, arguments);
}

bool tiff_check(bool succeeded) {
  const char *likely = errno == ENOMEM ? "out of memory" : "its tags do not fit its data";
  bool fine = (succeeded && !seen.damaged) ||
              fail("%s%s", seen.ran_out ? "the file is truncated: " : "",
                   *seen.cause ? seen.cause + strspn(seen.cause, ": ") : likely);
  forget();
  return fine;
}

static tmsize_t transfer(TiffFile *file, u8 *data, tmsize_t bytes, bool writing) {
  tmsize_t done = 0;
  while (done < bytes) {
    ssize_t step = writing ? pwrite(file->descriptor, data + done, bytes - done, file->position)
                           : pread(file->descriptor, data + done, bytes - done, file->position);
    if (step < 0)
      TIFFError(NULL, "%s", strerror(errno));
    seen.ran_out |= step == 0;
    if (step <= 0)
      break;
    done += step;
    file->position += step;
  }
  return done;
}

static tmsize_t on_read(thandle_t file, void *data, tmsize_t bytes) {
  return transfer(file, data, bytes, false);
}

static tmsize_t on_write(thandle_t file, void *data, tmsize_t bytes) {
  return transfer(file, data, bytes, true);
}

static toff_t on_size(thandle_t file) {
  struct stat status;
  return fstat(((TiffFile *)file)->descriptor, &status) ? 0 : status.st_size;
}

static toff_t on_seek(thandle_t handle, toff_t offset, int whence) {
  TiffFile *file = handle;
  toff_t origin = whence == SEEK_SET   ? 0
                  : whence == SEEK_CUR ? (toff_t)file->position
                                       : on_size(file);
  offset += origin;
  file->position = (i64)offset;
  return file->position;
}

static int on_close(thandle_t file) {
  (void)file;
  return 0;
}

#define GEO_TAG(number, type, name)                                                                \
  { number, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM, true, true, name }
static const TIFFFieldInfo geo_tags[GEO_TAG_COUNT] = {
    GEO_TAG(33550, TIFF_DOUBLE, "ModelPixelScale"),
    GEO_TAG(33922, TIFF_DOUBLE, "ModelTiepoint"),
    GEO_TAG(34264, TIFF_DOUBLE, "ModelTransformation"),
    GEO_TAG(34735, TIFF_SHORT, "GeoKeyDirectory"),
    GEO_TAG(34736, TIFF_DOUBLE, "GeoDoubleParams"),
    GEO_TAG(34737, TIFF_ASCII, "GeoAsciiParams"),
};

static void silence_libtiff(void) {
  TIFFSetErrorHandler(on_error);
  TIFFSetWarningHandler(on_warning);
}

bool tiff_open(TiffFile *file, int descriptor, const char *mode) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, silence_libtiff);
  forget();
  *file = (TiffFile){.descriptor = descriptor};
  file->tiff =
      TIFFClientOpen("", mode, file, on_read, on_write, on_seek, on_close, on_size, NULL, NULL);
  return tiff_check(file->tiff);
}

void tiff_close(TiffFile *file) {
  if (!file->tiff)
    return;
  // A writer that succeeded has flushed. After a failure, libtiff can crash in trying to.
  TIFFSetMode(file->tiff, O_RDONLY);
  TIFFClose(file->tiff);
}

// libtiff makes up a field for each tag that it does not know, with a 32-bit count.
static bool get_geo_tag(TIFF *tiff, const TIFFFieldInfo *known, struct GeoTag *tag) {
  const TIFFField *field = TIFFFindField(tiff, known->field_tag, known->field_type);
  void *values;
  if (!field || !TIFFFieldPassCount(field) || TIFFFieldReadCount(field) != TIFF_VARIABLE2 ||
      !TIFFGetField(tiff, known->field_tag, &tag->count, &values))
    return true;
  size_t bytes = (size_t)tag->count * TIFFDataWidth(known->field_type);
  tag->values = allocate(bytes + 1);
  if (tag->values && bytes)
    memcpy(tag->values, values, bytes);
  return tag->values;
}

bool tiff_get_metadata(TIFF *tiff, Metadata *metadata) {
  float x, y;
  u16 unit = RESUNIT_INCH;
  TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
  if (unit != RESUNIT_NONE && TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x) &&
      TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y)) {
    metadata->x_dpi = x * (unit == RESUNIT_CENTIMETER ? 2.54 : 1);
    metadata->y_dpi = y * (unit == RESUNIT_CENTIMETER ? 2.54 : 1);
  }
  for (int i = 0; i < GEO_TAG_COUNT; i++)
    if (!get_geo_tag(tiff, &geo_tags[i], &metadata->geo[i]))
      return false;
  return true;
}

bool tiff_set_metadata(TIFF *tiff, const Metadata *metadata) {
  bool set = TIFFMergeFieldInfo(tiff, geo_tags, GEO_TAG_COUNT) == 0;
  if (metadata->x_dpi)
    set = set && TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH) &&
          TIFFSetField(tiff, TIFFTAG_XRESOLUTION, metadata->x_dpi) &&
          TIFFSetField(tiff, TIFFTAG_YRESOLUTION, metadata->y_dpi);
  for (int i = 0; set && i < GEO_TAG_COUNT; i++)
    if (metadata->geo[i].count)
      set = TIFFSetField(tiff, geo_tags[i].field_tag, metadata->geo[i].count,
                         metadata->geo[i].values);
  return tiff_check(set);
}

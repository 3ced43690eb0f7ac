// What a file format provides, and what it is given.
#pragma once
#include "base/error.h"
#include "io/atomic_file.h"
#include "io/files.h"

typedef struct Reading {
  FILE *file; // At its start.
  i64 file_bytes;
  LoadOptions options;
  HostImage *image;   // NULL to read only the header.
  Metadata *metadata; // May be NULL, and is where there is an image.
  bool count_pages;

  Shape shape;     // As stored, before orientation.
  int orientation; // As in EXIF. Starts as 1.
  int pages;       // Starts as 1.
} Reading;

typedef struct Writing {
  Plane image; // Has no samples while it is checked.
  const SaveOptions *options;
  const char *extension; // In lower case, with the dot.
} Writing;

enum { SIGNATURE_BYTES = 8 };

typedef struct Format {
  const char *name;
  const char *extensions[6];
  bool has_pages, has_quality, has_compression, has_resolution, has_position;
  bool (*recognises)(const u8 signature[SIGNATURE_BYTES]);
  bool (*read)(Reading *reading);
  bool (*holds)(const Writing *writing); // NULL: every image.
  bool (*write)(FILE *file, const Writing *writing);
} Format;

extern const Format png_format, jpeg_format, tiff_format, pnm_format, pfm_format, npy_format;

// For readers: notes the shape and makes room for it, if it is within the limits.
bool reading_begin(Reading *reading, i64 width, i64 height, i64 channels, Type type);

// For readers: fread, where less is a failure.
bool reading_get(Reading *reading, void *data, size_t bytes);

// For readers: whether the rest of the file has so many bytes.
bool reading_has(Reading *reading, double bytes);

// For readers: hands the lines that follow in the file to `take`, on all cores and in any order.
typedef bool (*TakeLine)(void *context, int line, u8 *stored);
bool reading_lines(Reading *reading, int lines, i64 line_bytes, TakeLine take, void *context);

// For `holds`: whether the type is `bit`, or unsigned and no wider than `widest`.
bool holds_unsigned(const char *format, Type type, Type widest);

// For `holds`: returns `fits`, where `allowed` says in words how many channels would.
bool holds_channels(const char *format, Shape shape, bool fits, const char *allowed);

// For writers: 0 to 9.
static inline int deflate_level(const SaveOptions *options) {
  return options->compression == COMPRESSION_IS_NONE ? 0 : MAX(options->level, 1);
}

// Image files to and from host memory. Any thread may call. Every message starts with the path.
#pragma once
#include "io/host_image.h"

typedef struct LoadOptions {
  int page;
  bool palette_indices;
  bool libpng_only; // For the spec that holds the fast PNG reader equal to libpng.
} LoadOptions;

enum { GEO_TAG_COUNT = 6 };

// What a saved file can take over from another. Starts zeroed.
typedef struct Metadata {
  double x_dpi, y_dpi; // 0: unknown.
  struct GeoTag {
    u32 count;
    void *values;
  } geo[GEO_TAG_COUNT];
} Metadata;

typedef enum Compression {
  COMPRESSION_IS_DEFAULT,
  COMPRESSION_IS_NONE,
  COMPRESSION_IS_DEFLATE,
  COMPRESSION_IS_LZW,
  COMPRESSION_IS_PACKBITS,
} Compression;

// Zeroed for the defaults.
typedef struct SaveOptions {
  int quality; // 1 to 100.
  Compression compression;
  int level; // Of deflate, 1 to 9.
  Metadata metadata;
} SaveOptions;

// The caller frees `image`, also after a failure.
bool image_load(const char *path, LoadOptions options, HostImage *image);
bool image_pages(const char *path, int *pages);

// The size of the first page as its header gives it, before a palette is expanded; 0 on failure.
i64 image_bytes(const char *path);

// From a file whose first page has the size of `shape`. The caller frees, also after a failure.
bool metadata_load(const char *path, Shape shape, Metadata *metadata);
void metadata_free(Metadata *metadata);

// Whether the format that `path` names can hold such an image. image_save checks this too.
bool image_can_save(const char *path, Shape shape, const SaveOptions *options);
bool image_save(const char *path, const Plane *image, const SaveOptions *options);

// Such as "PNG, JPEG".
extern const char image_format_names[];

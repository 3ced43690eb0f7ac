// What the TIFF reader and writer share: libtiff handles that print nothing and keep their errors.
#pragma once
#include "io/format.h"
#include <tiffio.h>

// Each handle has its own position, so that several threads can read one file.
typedef struct TiffFile {
  TIFF *tiff;
  int descriptor;
  i64 position;
} TiffFile;

// `mode` is libtiff's. `file` must stay where it is until tiff_close.
bool tiff_open(TiffFile *file, int descriptor, const char *mode);
void tiff_close(TiffFile *file);

// Whether a call `succeeded`, and libtiff has seen no damage on this thread since the last check.
bool tiff_check(bool succeeded);

bool tiff_get_metadata(TIFF *tiff, Metadata *metadata);
bool tiff_set_metadata(TIFF *tiff, const Metadata *metadata);

bool tiff_read(Reading *reading);

// From samples as files store them to the nine types, and back.
#pragma once
#include "io/format.h"

// The letters are NumPy's.
typedef enum SampleKind { KIND_UNSIGNED = 'u', KIND_SIGNED = 'i', KIND_FLOAT = 'f' } SampleKind;

// Whole bytes are in the host's order unless `swapped`. Other widths are packed, highest bit first.
typedef struct Storage {
  SampleKind kind;
  int bits;
  bool swapped;
} Storage;

Storage storage_of(Type type);

// The smallest type that holds such samples, never `bit`.
bool storage_type(Storage storage, Type *type);

// Writes `count` samples of storage_type, `step` samples apart. `stored` may be changed.
bool samples_decode(void *samples, i64 step, u8 *stored, i64 count, Storage storage);

// Reverses the bytes of each sample in place.
void samples_swap(void *samples, i64 count, int sample_bytes);

// Stretches 0..maximum over 0..255.
void samples_stretch(u8 *samples, i64 count, int maximum);

// Packed bits as files hold them: the first in a byte's highest bit, and zeros after the last.
void bits_for_file(u8 *stored, const u8 *packed, i64 count, bool inverted);

// Row y with its highest bytes first, and `bit` as bytes of 0 or 255.
void row_for_file(u8 *stored, const Plane *image, int y);

// The size of such a row.
static inline i64 unpacked_row_bytes(Shape shape) {
  return (i64)row_samples(shape) * type_size(shape.type);
}

// In place, for u8 and u16: the first four channels become three. Adobe stores the inks inverted.
void cmyk_to_rgb(Plane *image, bool inverted);

typedef struct Palette {
  int count;
  bool has_alpha;
  u8 (*colors)[4];
} Palette;

// Replaces the indices in the image's first channel, unless the options keep them. A second channel
// is alpha.
bool palette_expand(Reading *reading, Palette palette);

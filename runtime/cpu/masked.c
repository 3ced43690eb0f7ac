#include "cpu/masked.h"

#include "base/avx2.h"
#include "pixel/bits.h"

// The pixels of a word of the mask fill as many vectors as one of them has bytes.
enum { WORD = 32, LARGEST_PIXEL = 32 };

struct Chooser {
  // For each byte of those pixels, the byte of the word that has its bit, and that bit.
  u8 bytes[WORD * LARGEST_PIXEL], bits[WORD * LARGEST_PIXEL];
  i64 size;
};

const Chooser *chooser_new(Band *band, int size) {
  Chooser *self = band_scratch(band, sizeof *self);
  self->size = size;
  for (int pixel = 0, i = 0; pixel < WORD && size <= LARGEST_PIXEL; pixel++)
    for (; i < (pixel + 1) * size; i++)
      self->bytes[i] = pixel / 8, self->bits[i] = 1 << pixel % 8;
  return self;
}

#ifdef AVX2
AVX2 SHARED void choose_by_word(const Chooser *self, u8 *restrict out, i32 word, const u8 *on,
                                const u8 *off, i64 size) {
  if (word == 0 || word == -1) {
    for (i64 i = 0; i < size * WORD; i += WORD) {
      store_vector(out + i, load_vector((word ? on : off) + i));
      fetch_ahead((word ? on : off) + i, WORD), fetch_ahead(out + i, WORD);
    }
    return;
  }
  for (i64 i = 0; i < size * WORD; i += WORD) {
    __m256i own = _mm256_shuffle_epi8(_mm256_set1_epi32(word), load_vector(self->bytes + i));
    __m256i is_off = _mm256_cmpeq_epi8(own & load_vector(self->bits + i), _mm256_setzero_si256());
    store_vector(out + i, _mm256_blendv_epi8(load_vector(on + i), load_vector(off + i), is_off));
  }
}

AVX2 SHARED void choose_by_words(const Chooser *self, u8 *restrict out, const u8 *mask,
                                 const u8 *on, const u8 *off, i64 pixels, i64 size) {
  i32 word;
  for (i64 i = 0, at = 0; i < pixels / WORD; i++, at += WORD * size) {
    memcpy(&word, mask + i * sizeof word, sizeof word);
    choose_by_word(self, out + at, word, on + at, off + at, size);
  }
  if (pixels % WORD) {
    i64 at = (pixels - WORD) * size;
    i32 last;
    bits_copy((u8 *)&last, mask, pixels - WORD, WORD);
    choose_by_word(self, out + at, last, on + at, off + at, size);
  }
}

AVX2 static bool choose_vectors(const Chooser *self, u8 *out, const u8 *mask, const u8 *on,
                                const u8 *off, i64 pixels) {
  if (pixels < WORD || self->size > LARGEST_PIXEL)
    return false;
  WITH_FEW(choose_by_words, self->size, self, out, mask, on, off, pixels);
  return true;
}
#endif

SHARED void choose_singly(u8 *restrict out, const u8 *mask, const u8 *on, const u8 *off, i64 pixels,
                          i64 size) {
  const u8 *sides[] = {off, on};
  for (i64 i = 0; i < pixels; i++)
    memcpy(out + i * size, sides[mask[i / 8] >> i % 8 & 1] + i * size, size);
}

void choose_by_mask(const Chooser *self, u8 *out, const u8 *mask, const u8 *on, const u8 *off,
                    i64 pixels) {
  if (!IF_AVX2(choose_vectors(self, out, mask, on, off, pixels)))
    WITH_FEW(choose_singly, self->size, out, mask, on, off, pixels);
}

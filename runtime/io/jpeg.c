// JPEG through libjpeg-turbo. Where the library would warn and paint the rest grey, we fail.
#include "io/orientation.h"
#include "io/samples.h"
#include <errno.h>
#include <jpeglib.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <jerror.h> // After jpeglib.h, whose settings number its messages.

// Each scan costs a pass over the image, and real files have about ten.
enum { DEFAULT_QUALITY = 95, MAX_SCANS = 500, MAX_PADDING = 4096 };
enum { PER_INCH = 1, PER_CENTIMETRE = 2 };

typedef struct Errors {
  struct jpeg_error_mgr manager;
  jmp_buf escape;
} Errors;

static void on_error(j_common_ptr codec) {
  char text[JMSG_LENGTH_MAX];
  int code = codec->err->msg_code;
  codec->err->format_message(codec, text);
  if (code == JWRN_JPEG_EOF)
    error_set("the file is truncated");
  else if (code == JERR_FILE_WRITE)
    error_set("%s", strerror(errno));
  else
    error_set("%s%s", codec->is_decompressor ? "cannot decode JPEG: " : "", text);
  longjmp(((Errors *)codec->err)->escape, 1);
}

// Bytes left over after a scan are a camera's padding if they are zeros, and else a sign of damage.
static bool skipped_padding(j_decompress_ptr decoder) {
  FILE *file = decoder->client_data;
  u8 skipped[MAX_PADDING], zeros[MAX_PADDING] = {0};
  int count = MIN(decoder->err->msg_parm.i[0], MAX_PADDING);
  off_t marker = ftello(file) - (off_t)decoder->src->bytes_in_buffer - 2;
  return !decoder->input_scan_number ||
         (pread(fileno(file), skipped, count, marker - count) == count &&
          !memcmp(skipped, zeros, count));
}

static void on_message(j_common_ptr codec, int level) {
  int code = codec->err->msg_code;
  bool harmless = level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                  code == JWRN_NOT_SEQUENTIAL ||
                  (code == JWRN_EXTRANEOUS_DATA && skipped_padding((j_decompress_ptr)codec));
  if (!harmless)
    on_error(codec);
}

static void on_progress(j_common_ptr codec) {
  if (((j_decompress_ptr)codec)->input_scan_number > MAX_SCANS) {
    error_set("the JPEG has more than %d scans", MAX_SCANS);
    longjmp(((Errors *)codec->err)->escape, 1);
  }
}

static struct jpeg_error_mgr *errors_init(Errors *errors) {
  jpeg_std_error(&errors->manager);
  errors->manager.error_exit = on_error;
  errors->manager.emit_message = on_message;
  return &errors->manager;
}

static void note_metadata(j_decompress_ptr decoder, Reading *reading) {
  static const char label[6] = "Exif";
  jpeg_saved_marker_ptr marker = decoder->marker_list;
  while (marker && (marker->data_length < sizeof label || memcmp(marker->data, label, 5) != 0))
    marker = marker->next;
  Exif exif = marker ? exif_parse(marker->data + sizeof label, marker->data_length - sizeof label)
                     : exif_parse(NULL, 0);
  reading->orientation = exif.orientation;
  int unit = decoder->density_unit;
  double per_inch = unit == PER_INCH ? 1 : unit == PER_CENTIMETRE ? 2.54 : 0;
  if (reading->metadata) {
    reading->metadata->x_dpi = per_inch ? decoder->X_density * per_inch : exif.x_dpi;
    reading->metadata->y_dpi = per_inch ? decoder->Y_density * per_inch : exif.y_dpi;
  }
}

static bool decode(j_decompress_ptr decoder, Reading *reading) {
  if (setjmp(((Errors *)decoder->err)->escape))
    return false;
  jpeg_create_decompress(decoder);
  struct jpeg_progress_mgr progress = {.progress_monitor = on_progress};
  decoder->progress = &progress;
  jpeg_stdio_src(decoder, reading->file);
  jpeg_save_markers(decoder, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header(decoder, true);
  note_metadata(decoder, reading);
  if (!reading_begin(reading, decoder->image_width, decoder->image_height, decoder->num_components,
                     TYPE_u8))
    return false;
  if (!reading->image)
    return true;

  Plane *image = &reading->image->plane;
  jpeg_start_decompress(decoder);
  while (decoder->output_scanline < decoder->output_height)
    jpeg_read_scanlines(decoder, &(u8 *){ROW(u8, *image, decoder->output_scanline)}, 1);
  if (decoder->out_color_space == JCS_CMYK)
    cmyk_to_rgb(image, decoder->saw_Adobe_marker);
  jpeg_finish_decompress(decoder);
  return true;
}

static bool jpeg_read(Reading *reading) {
  Errors errors;
  struct jpeg_decompress_struct decoder = {.err = errors_init(&errors),
                                           .client_data = reading->file};
  bool done = decode(&decoder, reading);
  jpeg_destroy_decompress(&decoder);
  return done;
}

static bool encode(j_compress_ptr encoder, FILE *file, const Writing *writing, u8 *row) {
  if (setjmp(((Errors *)encoder->err)->escape))
    return false;
  const SaveOptions *options = writing->options;
  Shape shape = writing->image.shape;
  jpeg_create_compress(encoder);
  jpeg_stdio_dest(encoder, file);
  encoder->image_width = shape.width;
  encoder->image_height = shape.height;
  encoder->input_components = shape.channels;
  encoder->in_color_space = shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(encoder);
  jpeg_set_quality(encoder, options->quality ? options->quality : DEFAULT_QUALITY, true);
  if (options->metadata.x_dpi) {
    encoder->density_unit = PER_INCH;
    encoder->X_density = sample_encode(TYPE_u16, options->metadata.x_dpi);
    encoder->Y_density = sample_encode(TYPE_u16, options->metadata.y_dpi);
  }
  jpeg_start_compress(encoder, true);
  for (int y = 0; y < shape.height; y++) {
    row_for_file(row, &writing->image, y);
    jpeg_write_scanlines(encoder, &row, 1);
  }
  jpeg_finish_compress(encoder);
  return true;
}

static bool jpeg_write(FILE *file, const Writing *writing) {
  Errors errors;
  struct jpeg_compress_struct encoder = {.err = errors_init(&errors)};
  u8 *row = allocate(unpacked_row_bytes(writing->image.shape));
  bool done = row && encode(&encoder, file, writing, row);
  jpeg_destroy_compress(&encoder);
  free(row);
  return done;
}

static bool jpeg_holds(const Writing *writing) {
  Shape shape = writing->image.shape;
  const Metadata *metadata = &writing->options->metadata;
  if (MAX(shape.width, shape.height) > JPEG_MAX_DIMENSION)
    return fail("JPEG holds up to %ld pixels a side, not %dx%d: save as .png or .tif",
                JPEG_MAX_DIMENSION, shape.width, shape.height);
  if (MAX(metadata->x_dpi, metadata->y_dpi) > HIGHEST(u16))
    return fail("JPEG holds up to 65535 dpi: save as .png or .tif, or drop metadata_from");
  return holds_unsigned("JPEG", shape.type, TYPE_u8) &&
         holds_channels("JPEG", shape, shape.channels == 1 || shape.channels == 3,
                        "1 or 3 channels");
}

static bool jpeg_recognises(const u8 *signature) { return !memcmp(signature, "\xFF\xD8\xFF", 3); }

const Format jpeg_format = {.name = "JPEG",
                            .extensions = {".jpg", ".jpeg"},
                            .has_quality = true,
                            .has_resolution = true,
                            .recognises = jpeg_recognises,
                            .read = jpeg_read,
                            .holds = jpeg_holds,
                            .write = jpeg_write};

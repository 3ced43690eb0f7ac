// JPEG through libjpeg-turbo. Where the library would warn and paint the rest grey, we fail.
#include "io/jpeg_codec.h"
#include "io/orientation.h"
#include "io/samples.h"
#include <string.h>
#include <unistd.h>

// Each scan costs a pass over the image, and real files have about ten.
enum { MAX_SCANS = 500, MAX_PADDING = 4096 };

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
  if (codec->err->msg_code != JWRN_EXTRANEOUS_DATA || !skipped_padding((j_decompress_ptr)codec))
    jpeg_fail_on_warning(codec, level);
}

static void on_progress(j_common_ptr codec) {
  if (((j_decompress_ptr)codec)->input_scan_number > MAX_SCANS) {
    error_set("the JPEG has more than %d scans", MAX_SCANS);
    longjmp(JPEG_ESCAPE(codec), 1);
  }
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
  double per_inch = unit == DENSITY_PER_INCH ? 1 : unit == DENSITY_PER_CENTIMETRE ? 2.54 : 0;
  if (reading->metadata) {
    reading->metadata->x_dpi = per_inch ? decoder->X_density * per_inch : exif.x_dpi;
    reading->metadata->y_dpi = per_inch ? decoder->Y_density * per_inch : exif.y_dpi;
  }
}

static bool decode(j_decompress_ptr decoder, Reading *reading) {
  if (setjmp(JPEG_ESCAPE(decoder)))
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
  bool is_cmyk = decoder->out_color_space == JCS_CMYK, inverted = decoder->saw_Adobe_marker;
  if (!jpeg_read_bands(decoder, reading)) {
    jpeg_start_decompress(decoder);
    while (decoder->output_scanline < decoder->output_height)
      jpeg_read_scanlines(decoder, &(u8 *){ROW(u8, *image, decoder->output_scanline)}, 1);
    jpeg_finish_decompress(decoder);
  }
  if (is_cmyk)
    cmyk_to_rgb(image, inverted);
  return true;
}

bool jpeg_read(Reading *reading) {
  JpegErrors errors;
  struct jpeg_decompress_struct decoder = {.err = jpeg_errors_init(&errors),
                                           .client_data = reading->file};
  errors.manager.emit_message = on_message;
  bool done = decode(&decoder, reading);
  jpeg_destroy_decompress(&decoder);
  return done;
}

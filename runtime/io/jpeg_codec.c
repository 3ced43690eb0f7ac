#include "io/jpeg_codec.h"

#include <errno.h>
#include <string.h>

enum { FIRST_FRAME = 0xC0, LAST_FRAME = 0xCF, HUFFMAN_TABLE = 0xC4, CONDITIONING = 0xCC };
enum { START_OF_SCAN = 0xDA };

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
  longjmp(JPEG_ESCAPE(codec), 1);
}

void jpeg_fail_on_warning(j_common_ptr codec, int level) {
  int code = codec->err->msg_code;
  if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
      code != JWRN_NOT_SEQUENTIAL)
    on_error(codec);
}

struct jpeg_error_mgr *jpeg_errors_init(JpegErrors *errors) {
  jpeg_std_error(&errors->manager);
  errors->manager.error_exit = on_error;
  errors->manager.emit_message = jpeg_fail_on_warning;
  return &errors->manager;
}

size_t jpeg_set_height(u8 *header, size_t bytes, int height) {
  for (size_t at = 2; at + 7 <= bytes && header[at] == 0xFF;) {
    int marker = header[at + 1];
    if (marker >= FIRST_FRAME && marker <= LAST_FRAME && marker != HUFFMAN_TABLE &&
        marker != CONDITIONING)
      memcpy(header + at + 5, (u8[]){height >> 8, height}, 2);
    at += 2 + (header[at + 2] << 8 | header[at + 3]);
    if (marker == START_OF_SCAN)
      return at;
  }
  return 0;
}

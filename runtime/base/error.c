#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char message[ERROR_SIZE];

void error_set(const char *format, ...) {
  char text[ERROR_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  memcpy(message, text, strlen(text) + 1);
}

const char *error_message(void) { return message; }

void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes ? bytes : 1);
  if (!memory)
    error_set("out of memory: the host cannot give %s", bytes_text((double)bytes).text);
  return memory;
}

BytesText bytes_text(double bytes) {
  static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
    bytes /= 1024;
  BytesText size;
  snprintf(size.text, sizeof size.text, "%.4g %s", bytes, units[unit]);
  return size;
}

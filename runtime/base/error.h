// A function that can fail returns false or NULL, and leaves the cause in a per-thread message.
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { ERROR_SIZE = 4096 };

// Sets the message. The arguments may include error_message(), to add context to it.
__attribute__((format(printf, 1, 2))) void error_set(const char *format, ...);
const char *error_message(void);

// `return fail("...")`. A macro, so that analysers see that it is false.
#define fail(...) (error_set(__VA_ARGS__), false)

// Zeroed host memory for free(), or NULL with the message set.
void *allocate(size_t bytes);

// A size such as "1.5 GiB", for messages: bytes_text(n).text
typedef struct BytesText {
  char text[24];
} BytesText;
BytesText bytes_text(double bytes);

// Writes a file so that it appears whole or not at all.
#pragma once
#include <stdbool.h>
#include <stdio.h>

// Writes the content. A failed write needs no check: it is found afterwards.
typedef bool (*FileContent)(FILE *file, void *context);

// Makes the missing folders, and follows links. An old file passes on its permissions, and is left
// as it was on failure. A pipe or a device is written in place. The message names the path.
bool file_write(const char *path, FileContent content, void *context);

// fwrite for those that want to stop at the first failure.
bool file_put(FILE *file, const void *data, size_t bytes);

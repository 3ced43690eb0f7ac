// The Lua modules, kernels and shared headers that the build embeds, by their path in the tree.
#pragma once

typedef struct EmbeddedFile {
  const char *path, *text;
} EmbeddedFile;

// Ends with a NULL path.
extern const EmbeddedFile embedded_files[];

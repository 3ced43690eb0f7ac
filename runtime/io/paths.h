// Finding files, and telling whether two paths name the same one.
#pragma once
#include <glob.h>
#include <stdbool.h>

// The paths that match *, ?, [a-z], {a,b}, ~, and **/ for any depth of folders. They come in
// natural order, with repeats side by side. The caller calls globfree, also after a failure.
bool glob_paths(const char *pattern, glob_t *paths);

// realpath for a file that may not exist yet. For free(); NULL without memory.
char *path_resolve(const char *path);

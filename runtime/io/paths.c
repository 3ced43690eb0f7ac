#include "io/paths.h"

#include "base/error.h"
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A folder that cannot be read must not pass for an empty one.
static int on_unreadable(const char *folder, int code) {
  return code != ENOENT && code != ENOTDIR && !fail("%s: %s", folder, strerror(code));
}

static bool add_matches(const char *start, const char *rest, glob_t *paths) {
  char pattern[2 * PATH_MAX];
  if (snprintf(pattern, sizeof pattern, "%s%s", start, rest) >= (int)sizeof pattern)
    return fail("the pattern is too long");
  int flags = GLOB_BRACE | GLOB_TILDE | GLOB_NOSORT | (paths->gl_pathv ? GLOB_APPEND : 0);
  int status = glob(pattern, flags, on_unreadable, paths);
  return status == GLOB_NOSPACE ? fail("out of memory for the paths") : status != GLOB_ABORTED;
}

// A pattern for what lies in just this folder, for free().
static char *quote_folder(const char *path) {
  char *quoted = allocate(2 * strlen(path) + 2), *end = quoted;
  for (; quoted && *path; *end++ = *path++)
    if (strchr("*?[]{},~\\", *path))
      *end++ = '\\';
  if (quoted)
    *end = '/';
  return quoted;
}

static bool add_pattern(const char *start, const char *rest, glob_t *paths);

// Links to folders are not followed, as they may form a loop.
static bool add_at_any_depth(const char *start, const char *rest, glob_t *paths) {
  glob_t entries = {0};
  bool done = add_pattern(start, rest, paths) && add_matches(start, "*", &entries);
  for (size_t i = 0; done && i < entries.gl_pathc; i++) {
    struct stat status;
    if (lstat(entries.gl_pathv[i], &status) != 0 || !S_ISDIR(status.st_mode))
      continue;
    char *folder = quote_folder(entries.gl_pathv[i]);
    done = folder && add_at_any_depth(folder, rest, paths);
    free(folder);
  }
  globfree(&entries);
  return done;
}

static bool add_pattern(const char *start, const char *rest, glob_t *paths) {
  const char *stars = strncmp(rest, "**/", 3) ? strstr(rest, "/**/") : rest;
  if (!stars)
    return add_matches(start, rest, paths);
  stars += *stars == '/';
  char *longer;
  if (asprintf(&longer, "%s%.*s", start, (int)(stars - rest), rest) < 0)
    return fail("out of memory for the paths");
  bool done = add_at_any_depth(longer, stars + 3, paths);
  free(longer);
  return done;
}

// Runs of digits compare by value, however long they are.
static int compare_naturally(const void *first, const void *second) {
  const char *a = *(char *const *)first, *b = *(char *const *)second;
  while (*a && *b) {
    size_t length = 1;
    if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
      a += strspn(a, "0");
      b += strspn(b, "0");
      length = strspn(a, "0123456789");
      size_t other = strspn(b, "0123456789");
      if (length != other)
        return length < other ? -1 : 1;
    }
    int order = memcmp(a, b, length);
    if (order)
      return order;
    a += length;
    b += length;
  }
  return *a ? 1 : *b ? -1 : strcmp(*(char *const *)first, *(char *const *)second);
}

bool glob_paths(const char *pattern, glob_t *paths) {
  *paths = (glob_t){0};
  if (!add_pattern("", pattern, paths))
    return false;
  if (paths->gl_pathc)
    qsort(paths->gl_pathv, paths->gl_pathc, sizeof *paths->gl_pathv, compare_naturally);
  else if (access(pattern, F_OK) == 0) // A name such as "scan [1].png".
    glob(pattern, GLOB_NOCHECK | GLOB_NOESCAPE, NULL, paths);
  return true;
}

char *path_resolve(const char *path) {
  char *resolved = realpath(path, NULL);
  if (resolved)
    return resolved;
  if (errno != ENOENT || !strcmp(path, ".")) // No save will succeed there.
    return strdup(path);
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  char *folder = slash ? strndup(path, slash - path + (slash == path)) : strdup(".");
  char *parent = folder ? path_resolve(folder) : NULL;
  free(folder);
  if (!parent || !*name || !strcmp(name, "."))
    return parent;
  char *last = strrchr(parent, '/');
  if (last && !strcmp(name, "..")) {
    last[last == parent] = 0;
    return parent;
  }
  if (asprintf(&resolved, "%s/%s", strcmp(parent, "/") ? parent : "", name) < 0)
    resolved = NULL;
  free(parent);
  return resolved;
}

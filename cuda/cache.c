// An entry is the cubin, then a hash of the key and the cubin.
#include "cuda/cache.h"

#include "graph/device.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

u64 hash_bytes(u64 seed, const void *bytes, size_t size) {
  u64 hash = seed ^ size;
  for (size_t i = 0; i < size; i += sizeof hash) {
    u64 word = 0;
    memcpy(&word, (const u8 *)bytes + i, MIN(sizeof word, size - i));
    unsigned __int128 product =
        (unsigned __int128)(hash ^ word ^ 0xA0761D6478BD642F) * 0xE7037ED1A0B428DB;
    hash = (u64)product ^ (u64)(product >> 64);
  }
  return hash;
}

const char *kernel_cache_folder(void) {
  static const char *const places[][2] = {
      {"GPUIMG_CACHE", ""}, {"XDG_CACHE_HOME", "/gpuimg"}, {"HOME", "/.cache/gpuimg"}};
  static char folder[PATH_MAX - 32];
  for (int i = 0; i < COUNT_OF(places); i++) {
    const char *base = getenv(places[i][0]);
    if (base && *base)
      return snprintf(folder, sizeof folder, "%s%s", base, places[i][1]) < (int)sizeof folder
                 ? folder
                 : NULL;
  }
  return NULL;
}

static bool entry_path(char path[PATH_MAX], u64 key) {
  const char *folder = kernel_cache_folder();
  return folder && snprintf(path, PATH_MAX, "%s/%016llx.cubin", folder, key) < PATH_MAX;
}

void *cache_read(u64 key) {
  char path[PATH_MAX];
  FILE *file = entry_path(path, key) ? fopen(path, "rbe") : NULL;
  if (!file)
    return NULL;
  struct stat status;
  u64 hash;
  size_t size = fstat(fileno(file), &status) == 0 && status.st_size > (off_t)sizeof hash
                    ? status.st_size - sizeof hash
                    : 0;
  void *cubin = size ? malloc(size) : NULL;
  bool whole = cubin && fread(cubin, size, 1, file) && fread(&hash, sizeof hash, 1, file) &&
               hash == hash_bytes(key, cubin, size);
  fclose(file);
  if (whole)
    return cubin;
  free(cubin);
  return NULL;
}

void cache_write(u64 key, const void *cubin, size_t size) {
  char path[PATH_MAX], temporary[PATH_MAX + 8];
  if (!entry_path(path, key))
    return;
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = 0;
    mkdir(path, 0777);
  }
  snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
  int file = mkstemp(temporary);
  if (file < 0)
    return;
  u64 hash = hash_bytes(key, cubin, size);
  bool whole =
      write(file, cubin, size) == (ssize_t)size && write(file, &hash, sizeof hash) == sizeof hash;
  if (close(file) != 0 || !whole || rename(temporary, path) != 0)
    unlink(temporary);
}

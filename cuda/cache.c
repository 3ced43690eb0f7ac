// An entry is the cubin, then a hash of the key and the cubin. Entries whose names begin with the
// same two digits form a set of bounded size, so making room never looks at the whole cache.
#include "cuda/cache.h"

#include "graph/device.h"
#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ENTRIES_PER_SET = 32 };

u64 hash_bytes(u64 seed, const void *bytes, size_t size) {
  u64 hash = seed ^ size;
  for (size_t i = 0; i < size; i += sizeof hash) {
    u64 word = 0;
    if (size - i >= sizeof word)
      memcpy(&word, (const u8 *)bytes + i, sizeof word);
    else
      for (size_t j = size; j > i; j--)
        word = word << 8 | ((const u8 *)bytes)[j - 1];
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

// Counts the key's set, with any drafts that killed processes left, and names its least recently
// used.
static int survey_set(DIR *folder, u64 key, char oldest[NAME_MAX + 1]) {
  char pattern[32];
  snprintf(pattern, sizeof pattern, "%02llx??????????????.cubin*", key >> 56);
  int count = 0;
  time_t least = 0;
  struct stat status;
  rewinddir(folder);
  for (struct dirent *entry; (entry = readdir(folder));)
    if (!fnmatch(pattern, entry->d_name, 0) && !fstatat(dirfd(folder), entry->d_name, &status, 0) &&
        (!count++ || status.st_atime < least)) {
      least = status.st_atime;
      snprintf(oldest, NAME_MAX + 1, "%s", entry->d_name);
    }
  return count;
}

static void make_room(u64 key) {
  DIR *folder = opendir(kernel_cache_folder());
  if (!folder)
    return;
  char oldest[NAME_MAX + 1];
  while (survey_set(folder, key, oldest) >= ENTRIES_PER_SET &&
         !unlinkat(dirfd(folder), oldest, 0)) {
  }
  closedir(folder);
}

void cache_write(u64 key, const void *cubin, size_t size) {
  char path[PATH_MAX], temporary[PATH_MAX + 8];
  if (!entry_path(path, key))
    return;
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = 0;
    mkdir(path, 0777);
  }
  make_room(key);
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

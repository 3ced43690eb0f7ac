// Containers and job schedulers give a process less than the machine has, through control groups.
#include "base/settings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The least of `bytes` and the limits of a group and those above it. Shortens `group`.
static i64 within_group(i64 bytes, const char *mount, char *group, const char *limit_file) {
  for (char *end = strchr(group, 0); end; end = strrchr(group, '/')) {
    *end = 0;
    char path[2 * PATH_MAX], text[32];
    snprintf(path, sizeof path, "%s%s/%s", mount, group, limit_file);
    FILE *file = fopen(path, "re");
    if (!file)
      continue;
    i64 limit = fgets(text, sizeof text, file) ? strtoll(text, NULL, 10) : 0; // 0 for "max".
    bytes = limit > 0 ? MIN(bytes, limit) : bytes;
    fclose(file);
  }
  return bytes;
}

static i64 find_host_memory(void) {
  i64 bytes = (i64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  FILE *groups = fopen("/proc/self/cgroup", "re");
  if (!groups)
    return bytes;
  for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
    line[strcspn(line, "\n")] = 0;
    char *version_1 = strstr(line, ":memory:/");
    if (version_1)
      bytes = within_group(bytes, "/sys/fs/cgroup/memory", strchr(version_1, '/'),
                           "memory.limit_in_bytes");
    else if (!strncmp(line, "0::/", 4))
      bytes = within_group(bytes, "/sys/fs/cgroup", strchr(line, '/'), "memory.max");
  }
  fclose(groups);
  return bytes;
}

i64 host_memory(void) {
  static _Atomic i64 bytes;
  if (!bytes)
    bytes = find_host_memory();
  return bytes;
}

#include "base/settings.h"

#include "base/common.h"
#include "base/error.h"
#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_THREADS = 1024, MAX_GPU = 1023 };

Settings settings = {.fuse = true};

static bool parse_integer(const char *text, int low, int high, int *result) {
  char *end;
  long value = strtol(text, &end, 10);
  if (!isdigit((u8)*text) || *end || value < low || value > high)
    return false;
  *result = (int)value;
  return true;
}

static bool parse_device(const char *text) {
  settings.device = !strcmp(text, "auto")  ? DEVICE_AUTO
                    : !strcmp(text, "cpu") ? DEVICE_CPU
                                           : DEVICE_CUDA;
  return settings.device != DEVICE_CUDA || !strcmp(text, "cuda") ||
         (!strncmp(text, "cuda:", 5) && parse_integer(text + 5, 0, MAX_GPU, &settings.gpu));
}

static bool parse_threads(const char *text) {
  return parse_integer(text, 1, MAX_THREADS, &settings.threads);
}

static bool parse_memory_limit(const char *text) {
  static const char units[] = "KMGT";
  char *end;
  double bytes = strtod(text, &end);
  const char *unit = *end ? strchr(units, toupper((u8)*end)) : NULL;
  if (unit) {
    bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
    end++;
  }
  if (!(bytes >= 1 && bytes < 0x1p62) ||
      (*end && strcasecmp(end, "B") != 0 && strcasecmp(end, "iB") != 0))
    return false;
  settings.memory_limit = (i64)bytes;
  return true;
}

static bool parse_fuse(const char *text) {
  settings.fuse = !strcmp(text, "1");
  return settings.fuse || !strcmp(text, "0");
}

static struct Setting {
  const char *name, *variable, *expected;
  bool (*parse)(const char *text);
  bool given;
} known[] = {
    {"device", "GPUIMG_DEVICE", "auto, cpu, cuda or cuda:N", parse_device, false},
    {"threads", "GPUIMG_THREADS", "a whole number from 1 to 1024", parse_threads, false},
    {"memory-limit", "GPUIMG_MEMORY_LIMIT", "a size such as 512M or 2G", parse_memory_limit, false},
    {"fuse", "GPUIMG_FUSE", "0 or 1", parse_fuse, false},
};

static bool apply(struct Setting *setting, const char *label, const char *text) {
  setting->given = setting->parse(text);
  return setting->given || fail("%s must be %s, got \"%s\"", label, setting->expected, text);
}

bool settings_set(const char *name, const char *text) {
  for (int i = 0; i < COUNT_OF(known); i++)
    if (!strcmp(known[i].name, name))
      return apply(&known[i], name, text);
  return fail("there is no setting \"%s\"", name);
}

bool settings_complete(void) {
  for (int i = 0; i < COUNT_OF(known); i++) {
    const char *text = getenv(known[i].variable);
    if (!known[i].given && text && *text && !apply(&known[i], known[i].variable, text))
      return false;
  }
  cpu_set_t allowed;
  if (!settings.threads)
    settings.threads = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
  return true;
}

i64 host_memory(void) { return (i64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

#include "base/settings.h"

#include "base/common.h"
#include "base/error.h"
#include <ctype.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_GPU = 1023 };

Settings settings = {.gpu = -1, .fuse = true, .shards = 1};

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

static bool parse_share(const char *index, const char *count) {
  return index && count && parse_integer(count, 1, INT_MAX, &settings.shards) &&
         parse_integer(index, 0, settings.shards - 1, &settings.shard);
}

// MPI's numbers win, as mpirun inside a Slurm job inherits Slurm's numbers. SLURM_NTASKS would not
// do: it is also set where an sbatch script runs one process.
static bool ask_launcher(void) {
  static const struct {
    const char *rank, *size, *local_rank;
  } launchers[] = {
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
      {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
  };
  bool found = false;
  for (int i = COUNT_OF(launchers) - 1; i >= 0; i--) // srun may set PMI's without the local rank.
    if (parse_share(getenv(launchers[i].rank), getenv(launchers[i].size))) {
      const char *local_rank = getenv(launchers[i].local_rank);
      found = !local_rank || parse_integer(local_rank, 0, INT_MAX, &settings.local_rank);
    }
  return found;
}

static bool parse_shard(const char *text) {
  char index[16], count[16], rest;
  return !strcmp(text, "auto") ? ask_launcher()
                               : sscanf(text, "%15[0-9]/%15[0-9]%c", index, count, &rest) == 2 &&
                                     parse_share(index, count);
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
    {"shard", NULL, "I/N with I from 0 to N-1, or auto under mpirun or srun", parse_shard, false},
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
    const char *text = known[i].variable ? getenv(known[i].variable) : NULL;
    if (!known[i].given && text && *text && !apply(&known[i], known[i].variable, text))
      return false;
  }
  cpu_set_t allowed;
  if (!settings.threads)
    settings.threads = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
  return true;
}

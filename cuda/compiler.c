#include "cuda/compiler.h"

#include "base/common.h"
#include "base/embedded.h"
#include "cuda/cache.h"
#include "cuda/driver.h"
#include "graph/device.h"
#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_MAJOR = 13, OLDEST_MAJOR = 12, MAX_HEADERS = 256 };

#define NVRTC_FUNCTIONS(X)                                                                         \
  X(nvrtcCompileProgram)                                                                           \
  X(nvrtcCreateProgram)                                                                            \
  X(nvrtcDestroyProgram)                                                                           \
  X(nvrtcGetCUBIN)                                                                                 \
  X(nvrtcGetCUBINSize)                                                                             \
  X(nvrtcGetErrorString)                                                                           \
  X(nvrtcGetProgramLog)                                                                            \
  X(nvrtcGetProgramLogSize)                                                                        \
  X(nvrtcVersion)

static struct {
  NVRTC_FUNCTIONS(FUNCTION_POINTER)
  int major, minor;
} nvrtc;

static struct {
  const char *names[MAX_HEADERS], *texts[MAX_HEADERS];
  int count;
  u64 hash;
} headers;

// By name, or else from the toolkit that gpuimg was built with.
static void *open_library(const char *name) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, CUDA_HOME "/lib64/%s", name);
  void *library = dlopen(name, RTLD_LAZY);
  return library ? library : dlopen(path, RTLD_LAZY);
}

static void collect_headers(void) {
  static const char *const roots[] = {"cuda/kernels/", "runtime/"};
  for (const EmbeddedFile *file = embedded_files; file->path; file++)
    for (int i = 0; i < COUNT_OF(roots) && headers.count < MAX_HEADERS; i++)
      if (!strncmp(file->path, roots[i], strlen(roots[i]))) {
        headers.names[headers.count] = file->path + strlen(roots[i]);
        headers.texts[headers.count++] = file->text;
        headers.hash = hash_bytes(headers.hash, file->text, strlen(file->text));
      }
}

bool compiler_open(int driver_major) {
  char name[64];
  void *library = NULL;
  for (int major = MIN(driver_major, NEWEST_MAJOR); !library && major >= OLDEST_MAJOR; major--) {
    snprintf(name, sizeof name, "libnvrtc.so.%d", major);
    library = open_library(name);
  }
  if (!library)
    return fail("found no NVRTC for this driver; it comes with the CUDA Toolkit (%s)", dlerror());
#define AND_FIND(name) &&FIND_FUNCTION(library, nvrtc, name)
  if (!(true NVRTC_FUNCTIONS(AND_FIND)))
    return false;
  nvrtc.nvrtcVersion(&nvrtc.major, &nvrtc.minor);
  // NVRTC looks for this by name alone.
  snprintf(name, sizeof name, "libnvrtc-builtins.so.%d.%d", nvrtc.major, nvrtc.minor);
  open_library(name);
  collect_headers();
  return true;
}

static void report(nvrtcProgram program, const char *name, nvrtcResult result) {
  size_t size = 0;
  nvrtc.nvrtcGetProgramLogSize(program, &size);
  char *log = allocate(size);
  if (log) {
    nvrtc.nvrtcGetProgramLog(program, log);
    error_set("cannot compile %s for sm_%d: %s\n%s", name, gpu.architecture,
              nvrtc.nvrtcGetErrorString(result), log);
  }
  free(log);
}

static void *run_nvrtc(const char *name, const char *source, const char *const *options,
                       int option_count, size_t *size) {
  nvrtcProgram program = NULL;
  void *cubin = NULL;
  nvrtcResult result = nvrtc.nvrtcCreateProgram(&program, source, "generated.cu", headers.count,
                                                headers.texts, headers.names);
  if (result == NVRTC_SUCCESS)
    result = nvrtc.nvrtcCompileProgram(program, option_count, options);
  if (result == NVRTC_SUCCESS)
    result = nvrtc.nvrtcGetCUBINSize(program, size);
  if (result != NVRTC_SUCCESS)
    report(program, name, result);
  else if ((cubin = allocate(*size)))
    nvrtc.nvrtcGetCUBIN(program, cubin);
  nvrtc.nvrtcDestroyProgram(&program);
  stats.compiles++;
  return cubin;
}

void *compile(const char *name, const char *source) {
  char architecture[32];
  snprintf(architecture, sizeof architecture, "-arch=sm_%d", gpu.architecture);
  const char *const options[] = {architecture, "-std=c++17", "-default-device", "--fmad=false",
                                 "--no-cache"};
  // From 12.9 NVRTC would keep a second cache beside ours.
  int option_count = COUNT_OF(options) - (nvrtc.major == 12 && nvrtc.minor < 9);

  u64 key = hash_bytes(headers.hash + 100L * nvrtc.major + nvrtc.minor, source, strlen(source));
  for (int i = 0; i < option_count; i++)
    key = hash_bytes(key, options[i], strlen(options[i]));
  void *cubin = cache_read(key);
  size_t size;
  if (!cubin && (cubin = run_nvrtc(name, source, options, option_count, &size)))
    cache_write(key, cubin, size);
  return cubin;
}

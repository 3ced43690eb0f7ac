#include "graph/device.h"

#include "base/error.h"
#include "base/profile.h"
#include "base/settings.h"
#include "base/threads.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Stats stats;

static enum { CLOSED, STARTING, DECIDED } state;
static pthread_t starter;
static const Backend *backend;
static char failure[ERROR_SIZE];

#ifndef CUDA_HOME
const Backend *cuda_open(bool *absent) {
  *absent = access("/dev/nvidiactl", F_OK) != 0;
  error_set("this gpuimg was built without the CUDA Toolkit");
  return NULL;
}
const Backend *cuda_rehearsal(__attribute__((unused)) const char *architectures) {
  return cuda_open(&(bool){false});
}
bool cuda_attach(void) { return true; }
const char *kernel_cache_folder(void) { return NULL; }
#endif

static const Backend *choose(void) {
  const char *architectures = getenv("GPUIMG_COMPILE_FOR");
  if (architectures && *architectures)
    return cuda_rehearsal(architectures);
  if (settings.device == DEVICE_CPU)
    return cpu_open();
  bool absent = false;
  const Backend *gpu = cuda_open(&absent);
  if (gpu || settings.device == DEVICE_CUDA)
    return gpu;
  if (!absent)
    fprintf(stderr, "gpuimg: using the CPU, as the GPU cannot be used: %s\n", error_message());
  return cpu_open();
}

static void *open_backend(void *unused) {
  backend = choose();
  if (!backend)
    snprintf(failure, sizeof failure, "%s", error_message());
  else if (profiling)
    backend = timed_device(backend);
  return unused;
}

void device_start(void) {
  if (state == CLOSED && thread_start(&starter, open_backend, NULL))
    state = STARTING;
}

const Backend *device(void) {
  if (state == CLOSED)
    open_backend(NULL);
  if (state == STARTING)
    pthread_join(starter, NULL);
  bool attach = state == STARTING;
  state = DECIDED;
  if (!backend)
    error_set("cannot use CUDA: %s", failure);
  return attach && backend && !cuda_attach() ? NULL : backend;
}

bool device_sync(void) { return state == CLOSED || !device() || backend->sync(); }

// The CUDA back end: images live on the GPU, and a task is queued when `run` returns.
#include "base/settings.h"
#include "cuda/compiler.h"
#include "cuda/driver.h"
#include "cuda/memory.h"
#include "cuda/transfer.h"
#include "graph/device.h"
#include <unistd.h>

enum { OLDEST_ARCHITECTURE = 75, OLDEST_DRIVER = 12010 };

static bool gpu_sync(void) { return CU(cuStreamSynchronize, gpu.stream); }

static bool gpu_run(Task *task) { return task->operation->run_on_cuda(task); }

static bool start_driver(bool *absent, int *version) {
  *absent = access("/dev/nvidiactl", F_OK) != 0;
  if (!driver_open())
    return false;
  CUresult started = driver.cuInit(0);
  *absent = started == CUDA_ERROR_NO_DEVICE || (*absent && started != CUDA_SUCCESS);
  if (!driver_check(started, "cuInit") || !CU(cuDriverGetVersion, version))
    return false;
  return *version >= OLDEST_DRIVER ||
         fail("the NVIDIA driver is for CUDA %d.%d, and 12.1 or later is needed", *version / 1000,
              *version % 1000 / 10);
}

static bool describe_gpu(CUdevice *device, char *name, int name_size, size_t *memory) {
  int count, major, minor;
  if (!CU(cuDeviceGetCount, &count))
    return false;
  if (settings.gpu < 0)
    settings.gpu = settings.local_rank % MAX(count, 1);
  if (settings.gpu >= count)
    return fail("there is no GPU %d: this machine has %d, counted from 0", settings.gpu, count);
  if (!CU(cuDeviceGet, device, settings.gpu) || !CU(cuDeviceGetName, name, name_size, *device) ||
      !CU(cuDeviceTotalMem, memory, *device) ||
      !CU(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, *device) ||
      !CU(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, *device) ||
      !CU(cuDeviceGetAttribute, &gpu.multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
          *device) ||
      !CU(cuDeviceGetAttribute, &gpu.shared_limit,
          CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, *device))
    return false;
  gpu.architecture = 10 * major + minor;
  return gpu.architecture >= OLDEST_ARCHITECTURE ||
         fail("%s is sm_%d, and sm_%d or later is needed", name, gpu.architecture,
              OLDEST_ARCHITECTURE);
}

bool cuda_attach(void) { return !gpu.stream || CU(cuCtxSetCurrent, gpu.context); }

const Backend *cuda_open(bool *absent) {
  static char name[256];
  static Backend backend = {.kind = "cuda",
                            .name = name,
                            .garbage_allowance = 2LL << 30,
                            .cache = 2LL << 30,
                            .allocate = gpu_allocate,
                            .release = gpu_release,
                            .clear_padding = gpu_clear_padding,
                            .upload = gpu_upload,
                            .download = gpu_download,
                            .run = gpu_run,
                            .sync = gpu_sync};
  int version;
  CUdevice device;
  size_t memory;
  if (!start_driver(absent, &version) || !describe_gpu(&device, name, sizeof name, &memory) ||
      !compiler_open(version / 1000) || !CU(cuDevicePrimaryCtxRetain, &gpu.context, device) ||
      !CU(cuCtxSetCurrent, gpu.context) || !CU(cuStreamCreate, &gpu.stream, CU_STREAM_NON_BLOCKING))
    return NULL;
  backend.memory = gpu_memory = (i64)memory;
  return &backend;
}

#include "cuda/driver.h"

#include <dlfcn.h>

Driver driver;
Gpu gpu;

bool driver_open(void) {
  void *library = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!library)
    return fail("there is no NVIDIA driver (%s)", dlerror());
  driver.cuFuncGetParamInfo = dlsym(library, "cuFuncGetParamInfo");
#define AND_FIND(name) &&FIND_FUNCTION(library, driver, name)
  return true DRIVER_FUNCTIONS(AND_FIND);
}

bool driver_check(CUresult result, const char *call) {
  if (result == CUDA_SUCCESS)
    return true;
  const char *text = NULL;
  driver.cuGetErrorString(result, &text);
  return fail("CUDA error %d in %s: %s", result, call, text ? text : "unknown");
}

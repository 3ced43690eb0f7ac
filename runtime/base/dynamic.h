// Tables of functions from a library that is opened at run time.
#pragma once
#include "base/error.h"
#include <dlfcn.h>

#define FUNCTION_POINTER(name) __typeof__(name) *name;
#define QUOTED(name) #name
#define FIND_FUNCTION(library, table, name)                                                        \
  (((table).name = dlsym(library, QUOTED(name))) || fail("%s", dlerror()))

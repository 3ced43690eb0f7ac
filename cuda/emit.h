// Prints programs as CUDA C++.
#pragma once
#include "cuda/launch.h"

// The launch's constants and programs, then an #include of its file. For free().
char *emit_source(const Launch *launch);

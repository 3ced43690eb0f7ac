// Compiled kernels on disk. Any number of processes may share the folder. A damaged entry is a
// miss, and one that cannot be written is no error.
#pragma once
#include "pixel/sample.h"
#include <stddef.h>

u64 hash_bytes(u64 seed, const void *bytes, size_t size);

// For free(), or NULL.
void *cache_read(u64 key);
void cache_write(u64 key, const void *cubin, size_t size);

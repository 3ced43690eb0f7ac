// The back end that holds images and runs operations.
#pragma once
#include "graph/operation.h"

typedef struct Backend {
  const char *kind; // "cpu" or "cuda"
  const char *name;
  i64 memory;
  i64 garbage_allowance; // The most bytes of dead images that are worth a skipped collection.
  i64 cache;             // Past this many, new images are slower to write than recycled ones.
  void *(*allocate)(i64 bytes);
  void (*release)(void *memory);
  // Writes every byte of a new block that the image at its start leaves out. May be NULL.
  bool (*clear_padding)(const Plane *image, i64 block_bytes);
  // The host's plane may have any pitch, and is free for other use on return.
  bool (*upload)(const Plane *to, const Plane *host);
  bool (*download)(const Plane *host, const Plane *from);
  bool (*run)(Task *task); // May return before the work is done.
  bool (*sync)(void);
} Backend;

typedef struct Stats {
  i64 kernels, compiles, bytes, peak_bytes;
} Stats;

extern Stats stats;

// Opens the device on a thread, so that the driver starts while the caller decodes a file.
void device_start(void);

// The device that the settings choose, opened on first use; NULL if it cannot be.
const Backend *device(void);

// Waits for all work, without opening a device for the purpose.
bool device_sync(void);

const Backend *cpu_open(void);
// Between two planes in host memory, on the thread pool.
bool cpu_copy(const Plane *to, const Plane *from);
// The same back end, charging its time to the profile.
const Backend *timed_device(const Backend *backend);

// On failure, `absent` tells a machine without a GPU from one whose GPU cannot be used.
const Backend *cuda_open(bool *absent);
// The calling thread will use the open GPU.
bool cuda_attach(void);
// The CPU, which also compiles the kernels that each task would need on a list such as "75,90".
const Backend *cuda_rehearsal(const char *list);
// NULL if there is none.
const char *kernel_cache_folder(void);

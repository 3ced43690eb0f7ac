// What the environment and the command line choose. Fixed before the first image is made.
#pragma once
#include "pixel/sample.h"

typedef enum DeviceChoice { DEVICE_AUTO, DEVICE_CPU, DEVICE_CUDA } DeviceChoice;

enum { MAX_THREADS = 1024 };

typedef struct Settings {
  DeviceChoice device;
  int gpu;          // The CUDA device's number; -1 to go by `local_rank`.
  int threads;      // Including the caller's.
  i64 memory_limit; // 0: what the device has.
  bool fuse;
  int shard, shards; // This process's share of a batch.
  int local_rank;    // Its number among the launcher's processes on this machine.
} Settings;

extern Settings settings;

// Sets "device", "threads", "memory-limit", "fuse" or "shard" from its text.
bool settings_set(const char *name, const char *text);

// Gives each setting that settings_set has not set its GPUIMG_* variable's value, or its default.
bool settings_complete(void);

// The machine's memory, or the limit of the process's control group if that is less.
i64 host_memory(void);

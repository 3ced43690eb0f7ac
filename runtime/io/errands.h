// Loads and saves that run on background threads while the script goes on. They keep the order in
// which the script asked for them wherever two name the same file. For the script's thread only.
#pragma once
#include "io/files.h"

typedef struct Errand Errand;

// The errands use the thread pool for a file unless the script's own work needs it.
extern _Atomic bool errands_leave_pool;

// Starts decoding. `bytes` is about what the image will take.
Errand *errand_load(const char *path, i64 *bytes);

// Waits. The image lasts as long as the errand. A file that was saved meanwhile is read again.
const Plane *errand_image(Errand *load);

// A save is made, filled with samples, and then started. It takes over the options' metadata.
Errand *errand_save(const char *path, Shape shape, SaveOptions *options, Plane *samples);
void errand_start(Errand *errand);

bool errand_is_done(Errand *errand);

// Waits, and returns whether it succeeded.
bool errand_wait(Errand *errand);

// Abandons a load, and waits for a save that was started. Takes NULL.
void errand_free(Errand *errand);

// Waits for the saves to `path`, or for all if that is NULL.
void errands_settle(const char *path);

// Gives back the memory that is kept for the next errand.
void errands_trim(void);

// The thread pool.
#pragma once
#include <pthread.h>
#include <stdbool.h>

typedef bool (*Job)(void *context, int index);

// Runs job(context, 0..count-1) on up to settings.threads threads, the caller's among them, and
// waits. After a failure no further job starts, and the caller has that job's message. While the
// pool is taken, from inside a job or from another thread, the caller runs all the jobs itself.
bool parallel_for(int count, Job job, void *context);

// How many threads parallel_for would use now, for work that costs more when it is split.
int threads_free(void);

// Set on a thread that must leave the pool to others.
extern _Thread_local bool thread_works_alone;

// From 1 for the pool's workers, and 0 for every other thread.
extern _Thread_local int thread_index;

// Starts a thread that leaves signals to the script's thread.
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#include "cuda/queue.h"

#include "base/settings.h"
#include "base/threads.h"
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LONG_ROW = 32, ORDER_BYTES = 4096 };
static const double SPIN_SECONDS = 200e-6;

typedef struct Order {
  _Alignas(64) CUfunction function;
  Grid grid;
  int shared;
  size_t size;
  u8 parameters[ORDER_BYTES];
} Order;

static Order orders[64];
static sem_t waiting;
static u64 launches_in_row, queued;
static _Alignas(64) _Atomic u64 made;
// The script has moved on from a launch that fails here, so all that follows fails too.
static _Alignas(64) _Atomic CUresult failure;

static CUresult launch_now(CUfunction function, Grid grid, int shared, void **each, void **packed) {
  Dimensions blocks = grid.blocks, threads = grid.threads;
  return driver.cuLaunchKernel(function, MAX(blocks.x, 1), MAX(blocks.y, 1), MAX(blocks.z, 1),
                               MAX(threads.x, 1), MAX(threads.y, 1), MAX(threads.z, 1), shared,
                               gpu.stream, each, packed);
}

// Being woken would cost the script's thread as much as the launch.
static void wait_for_order(void) {
  for (double end = clock_seconds() + SPIN_SECONDS; sem_trywait(&waiting);)
    if (clock_seconds() > end && !sem_wait(&waiting))
      return;
}

static void *make_launches(void *unused) {
  failure = driver.cuCtxSetCurrent(gpu.context);
  for (;; made++) {
    wait_for_order();
    Order *order = &orders[made % COUNT_OF(orders)];
    void *packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, order->parameters,
                      CU_LAUNCH_PARAM_BUFFER_SIZE, &order->size, CU_LAUNCH_PARAM_END};
    CUresult result =
        failure ? failure : launch_now(order->function, order->grid, order->shared, NULL, packed);
    if (result)
      failure = result;
  }
  return unused;
}

static void wait_until_at_most(u64 pending) {
  while (queued - made > pending)
    sched_yield();
}

static void finish_at_exit(void) { wait_until_at_most(0); }

static bool thread_is_ready(void) {
  static bool started;
  pthread_t thread;
  if (!started && settings.threads > 1 && !sem_init(&waiting, 0, 0) &&
      thread_start(&thread, make_launches, NULL)) {
    started = true;
    atexit(finish_at_exit);
  }
  return started;
}

// Only the driver knows how large the parameters are, and it tells from CUDA 12.4 on.
static bool fits_order(Kernel *kernel, int count) {
  for (Place *next = kernel->places + kernel->place_count; kernel->place_count < count; next++) {
    if (!driver.cuFuncGetParamInfo ||
        driver.cuFuncGetParamInfo(kernel->function, kernel->place_count, &next->offset,
                                  &next->size))
      return false;
    kernel->place_count++;
  }
  return kernel->places[count - 1].offset + kernel->places[count - 1].size <= ORDER_BYTES;
}

bool queue_launch(Kernel *kernel, Grid grid, int shared, void **parameters, int count) {
  if (++launches_in_row < LONG_ROW || !fits_order(kernel, count) || !thread_is_ready()) {
    wait_until_at_most(0);
    return driver_check(failure ? failure
                                : launch_now(kernel->function, grid, shared, parameters, NULL),
                        "cuLaunchKernel");
  }
  wait_until_at_most(COUNT_OF(orders) - 1);
  Order *order = &orders[queued++ % COUNT_OF(orders)];
  order->function = kernel->function, order->grid = grid, order->shared = shared;
  for (int i = 0; i < kernel->place_count; i++) {
    Place place = kernel->places[i];
    memcpy(order->parameters + place.offset, parameters[i], place.size);
    order->size = place.offset + place.size;
  }
  sem_post(&waiting);
  return driver_check(failure, "cuLaunchKernel");
}

bool queue_finish(void) {
  launches_in_row = 0;
  wait_until_at_most(0);
  return driver_check(failure, "cuLaunchKernel");
}

#include "io/errands.h"

#include "base/common.h"
#include "base/error.h"
#include "base/profile.h"
#include "base/settings.h"
#include "base/threads.h"
#include "io/paths.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

typedef enum State { NEW, QUEUED, RUNNING, DONE } State;

struct Errand {
  char *path, *resolved;
  bool saves;
  bool stale;   // A load whose file a save may have replaced.
  bool awaited; // The script knows how it ended.
  Account *account;
  SaveOptions options;
  HostImage image;
  State state; // Guarded by `lock`. A running errand belongs to its thread.
  bool succeeded;
  char message[ERROR_SIZE];
  TAILQ_ENTRY(Errand) link;
};

_Atomic bool errands_leave_pool;

// Only the script's thread changes the list, under the lock.
static TAILQ_HEAD(, Errand) errands = TAILQ_HEAD_INITIALIZER(errands);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queued = PTHREAD_COND_INITIALIZER, finished = PTHREAD_COND_INITIALIZER;
static int workers, unfinished;

// Fresh memory costs a page fault every 4 KiB, so a few images wait here for the next errand.
static HostImage spares[8];

static HostImage take_spare(i64 bytes) {
  HostImage image = {0};
  for (int i = 0; i < COUNT_OF(spares) && !image.capacity; i++)
    if ((i64)spares[i].capacity >= bytes && (i64)spares[i].capacity / 2 <= bytes) {
      image = spares[i];
      spares[i] = (HostImage){0};
    }
  return image;
}

static void keep_spare(HostImage image) {
  int slot = 0;
  while (slot + 1 < COUNT_OF(spares) && spares[slot].capacity)
    slot++;
  host_image_free(&spares[slot]);
  spares[slot] = image;
}

void errands_trim(void) {
  for (int i = 0; i < COUNT_OF(spares); i++)
    host_image_free(&spares[i]);
}

static void perform(Errand *errand) {
  current_account = errand->account;
  errand->succeeded = errand->saves
                          ? image_save(errand->path, &errand->image.plane, &errand->options)
                          : image_load(errand->path, (LoadOptions){0}, &errand->image);
  if (!errand->succeeded)
    snprintf(errand->message, sizeof errand->message, "%s", error_message());
}

static Errand *oldest_queued(void) {
  Errand *errand = TAILQ_FIRST(&errands);
  while (errand && errand->state != QUEUED)
    errand = TAILQ_NEXT(errand, link);
  return errand;
}

// Called with the lock held.
static void run(Errand *errand) {
  errand->state = RUNNING;
  pthread_mutex_unlock(&lock);
  perform(errand);
  pthread_mutex_lock(&lock);
  errand->state = DONE;
  unfinished--;
  pthread_cond_signal(&finished);
}

static void *work(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    Errand *errand = oldest_queued();
    thread_works_alone = errands_leave_pool;
    if (errand)
      run(errand);
    else
      pthread_cond_wait(&queued, &lock);
  }
  return unused;
}

static void await(Errand *errand) {
  pthread_mutex_lock(&lock);
  if (errand->state == QUEUED && !workers)
    run(errand);
  while (errand->state == QUEUED || errand->state == RUNNING)
    pthread_cond_wait(&finished, &lock);
  pthread_mutex_unlock(&lock);
}

static void settle(const char *resolved) {
  for (Errand *errand = TAILQ_FIRST(&errands); errand; errand = TAILQ_NEXT(errand, link))
    if (errand->saves && (!resolved || !strcmp(errand->resolved, resolved)))
      await(errand);
}

void errands_settle(const char *path) {
  char *resolved = path && !TAILQ_EMPTY(&errands) ? path_resolve(path) : NULL;
  settle(resolved);
  free(resolved);
}

static void report_unseen_failure(Errand *errand) {
  if (errand->saves && errand->state == DONE && !errand->succeeded && !errand->awaited)
    fprintf(stderr, "gpuimg: %s\n", errand->message);
  errand->awaited = true;
}

// A script may call os.exit while saves that have returned are still on their way.
static void finish_at_exit(void) {
  for (Errand *errand = TAILQ_FIRST(&errands); errand; errand = TAILQ_NEXT(errand, link)) {
    await(errand);
    report_unseen_failure(errand);
  }
}

void errand_start(Errand *errand) {
  if (errand->saves)
    settle(errand->resolved);
  for (Errand *other = TAILQ_FIRST(&errands); other; other = TAILQ_NEXT(other, link))
    if (other->saves != errand->saves && !strcmp(other->resolved, errand->resolved))
      other->stale = errand->stale = true;

  pthread_mutex_lock(&lock);
  errand->state = QUEUED;
  unfinished++;
  pthread_t thread;
  if (workers < MIN(settings.threads, unfinished) && thread_start(&thread, work, NULL)) {
    pthread_detach(thread);
    if (workers++ == 0)
      atexit(finish_at_exit);
  }
  pthread_mutex_unlock(&lock);
  pthread_cond_signal(&queued);
}

static Errand *errand_new(const char *path, i64 bytes) {
  Errand *errand = allocate(sizeof *errand);
  if (!errand)
    return NULL;
  pthread_mutex_lock(&lock);
  TAILQ_INSERT_TAIL(&errands, errand, link);
  pthread_mutex_unlock(&lock);
  errand->account = current_account;
  errand->path = strdup(path);
  errand->resolved = path_resolve(path);
  errand->image = take_spare(bytes);
  if (errand->path && errand->resolved)
    return errand;
  errand_free(errand);
  error_set("out of memory for a path");
  return NULL;
}

Errand *errand_load(const char *path, i64 *bytes) {
  *bytes = image_bytes(path);
  Errand *errand = errand_new(path, *bytes);
  if (errand)
    errand_start(errand);
  return errand;
}

const Plane *errand_image(Errand *load) {
  await(load);
  if (load->stale) {
    settle(load->resolved);
    perform(load);
  }
  return errand_wait(load) ? &load->image.plane : NULL;
}

Errand *errand_save(const char *path, Shape shape, SaveOptions *options, Plane *samples) {
  Errand *errand = errand_new(path, shape_bytes(shape));
  if (!errand)
    return NULL;
  errand->saves = true;
  errand->options = *options;
  options->metadata = (Metadata){0};
  if (!host_image_reserve(&errand->image, shape)) {
    errand_free(errand);
    return NULL;
  }
  *samples = errand->image.plane;
  return errand;
}

bool errand_is_done(Errand *errand) {
  pthread_mutex_lock(&lock);
  bool done = errand->state == DONE;
  pthread_mutex_unlock(&lock);
  return done;
}

bool errand_wait(Errand *errand) {
  await(errand);
  errand->awaited = true;
  return errand->succeeded || fail("%s", errand->message);
}

void errand_free(Errand *errand) {
  if (!errand)
    return;
  pthread_mutex_lock(&lock);
  if (!errand->saves && errand->state == QUEUED) {
    errand->state = NEW;
    unfinished--;
  }
  pthread_mutex_unlock(&lock);
  await(errand);
  report_unseen_failure(errand);
  pthread_mutex_lock(&lock);
  TAILQ_REMOVE(&errands, errand, link);
  pthread_mutex_unlock(&lock);
  keep_spare(errand->image);
  metadata_free(&errand->options.metadata);
  free(errand->path);
  free(errand->resolved);
  free(errand);
}

#include "base/threads.h"

#include "base/error.h"
#include "base/settings.h"
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

typedef struct Round {
  Job job;
  void *context;
  int count;
  atomic_int next;
  atomic_bool failed;
  int helpers; // Workers inside this round. Guarded by `lock`.
  char message[ERROR_SIZE];
} Round;

_Thread_local bool thread_works_alone;

static atomic_bool taken;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER, left = PTHREAD_COND_INITIALIZER;
static Round *open_round;
static int workers;

static void take_jobs(Round *round) {
  for (int index; !round->failed && (index = round->next++) < round->count;)
    if (!round->job(round->context, index) && !atomic_exchange(&round->failed, true))
      snprintf(round->message, sizeof round->message, "%s", error_message());
}

static void *work(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    while (!open_round)
      pthread_cond_wait(&posted, &lock);
    Round *round = open_round;
    round->helpers++;
    pthread_mutex_unlock(&lock);
    take_jobs(round);
    pthread_mutex_lock(&lock);
    open_round = NULL; // No job is left, and no other round opens until this one is empty.
    if (--round->helpers == 0)
      pthread_cond_signal(&left);
  }
  return unused;
}

static void share(Round *round) {
  // A worker that cannot start only makes the round slower.
  for (pthread_t thread;
       workers + 1 < MIN(settings.threads, round->count) && thread_start(&thread, work, NULL);
       workers++)
    pthread_detach(thread);

  pthread_mutex_lock(&lock);
  open_round = round;
  pthread_cond_broadcast(&posted);
  pthread_mutex_unlock(&lock);
  take_jobs(round);
  pthread_mutex_lock(&lock);
  open_round = NULL;
  while (round->helpers)
    pthread_cond_wait(&left, &lock);
  pthread_mutex_unlock(&lock);
}

bool parallel_for(int count, Job job, void *context) {
  Round round = {.job = job, .context = context, .count = count};
  if (count > 1 && !thread_works_alone && !atomic_exchange(&taken, true)) {
    share(&round);
    taken = false;
  } else {
    take_jobs(&round);
  }
  return !round.failed || fail("%s", round.message);
}

int threads_free(void) { return thread_works_alone || taken ? 1 : settings.threads; }

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int status = pthread_create(thread, NULL, run, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return status == 0 || fail("cannot start a thread: %s", strerror(status));
}

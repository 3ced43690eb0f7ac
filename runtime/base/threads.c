#include "base/threads.h"

#include "base/common.h"
#include "base/error.h"
#include "base/settings.h"
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { WOKEN_BY_EACH = 4, LOOKS_PER_YIELD = 1000 };
static const double AWAKE_SECONDS = 100e-6;

typedef struct Round {
  Job job;
  void *context;
  int count, threads;
  atomic_int next;
  atomic_bool failed;
  char message[ERROR_SIZE];
} Round;

#ifdef __x86_64__
#define PAUSE __builtin_ia32_pause
#else
#define PAUSE() (void)0
#endif

_Thread_local bool thread_works_alone;
_Thread_local int thread_index;

static atomic_bool taken;
static Round *open_round;
static atomic_int inside; // The threads in the open round. Once there are none, none may enter.
static int started = 1;

// A worker's rings for a round, and the first, the caller's, when a worker was the last to leave
// it.
typedef struct Bell {
  _Alignas(64) sem_t rings;
} Bell;
static Bell bells[MAX_THREADS];

AT_LOAD(hang_first_bell) { sem_init(&bells[0].rings, 0, 0); }

static void take_jobs(Round *round) {
  for (int index; !round->failed && (index = round->next++) < round->count;)
    if (!round->job(round->context, index) && !atomic_exchange(&round->failed, true))
      snprintf(round->message, sizeof round->message, "%s", error_message());
}

// Waking a thread takes longer than an op on a small image, and the next op mostly follows at once.
// So a thread stays awake for a while, and gives way to any other that wants its core.
static void wait_for(Bell *bell) {
  for (double end = clock_seconds() + AWAKE_SECONDS; clock_seconds() < end; sched_yield())
    for (int look = 0; look < LOOKS_PER_YIELD; look++, PAUSE())
      if (!sem_trywait(&bell->rings))
        return;
  while (sem_wait(&bell->rings)) {
  }
}

static bool enter(void) {
  int before = inside;
  while (before && !atomic_compare_exchange_weak(&inside, &before, before + 1)) {
  }
  return before;
}

// Returns whether this thread was the last to leave.
static bool take_part(Round *round) {
  int first = WOKEN_BY_EACH * thread_index + 1;
  for (int i = first; i < MIN(first + WOKEN_BY_EACH, round->threads); i++)
    sem_post(&bells[i].rings);
  take_jobs(round);
  return --inside == 0;
}

static void *work(void *bell) {
  thread_index = (int)((Bell *)bell - bells);
  for (;;) {
    wait_for(bell);
    if (enter() && take_part(open_round))
      sem_post(&bells[0].rings);
  }
  return NULL;
}

static void share(Round *round) {
  int wanted = MIN(round->count, settings.threads);
  // A worker that cannot start only makes the round slower.
  for (pthread_t thread; started < wanted && !sem_init(&bells[started].rings, 0, 0) &&
                         thread_start(&thread, work, &bells[started]);
       started++)
    pthread_detach(thread);

  round->threads = MIN(wanted, started);
  open_round = round;
  inside = 1;
  if (!take_part(round))
    wait_for(&bells[0]);
  open_round = NULL;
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

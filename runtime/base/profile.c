#include "base/profile.h"

#include "base/common.h"
#include <pthread.h>

bool profiling;
_Thread_local Account *current_account;

static _Thread_local double charged;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

double profile_clock(void) { return clock_seconds() - charged; }

void profile_charge(Cost cost, double start) {
  double seconds = profile_clock() - start;
  charged += seconds;
  pthread_mutex_lock(&lock);
  current_account->seconds[cost] += seconds;
  pthread_mutex_unlock(&lock);
}

Account account_read(const Account *account) {
  pthread_mutex_lock(&lock);
  Account copy = *account;
  pthread_mutex_unlock(&lock);
  return copy;
}

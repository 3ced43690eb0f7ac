// --profile: what each line of the script costs.
//
// A thread works for one line at a time, and for none unless profiling is on. Work is lazy, so a
// node remembers the line that made it.
#pragma once
#include "pixel/sample.h"

typedef enum Cost { COST_KERNELS, COST_COMPILES, COST_COPIES, COST_CODECS, COST_COUNT } Cost;

typedef struct Account {
  double seconds[COST_COUNT];
  i64 steps, peak_bytes;
} Account;

extern bool profiling;
// Of the line that this thread works for, or NULL.
extern _Thread_local Account *current_account;

// Seconds that stand still for whatever this thread has charged, so that nested costs count once.
double profile_clock(void);
void profile_charge(Cost cost, double start);

// Evaluates to `work`, whose time it charges to the current line.
#define TIMED(cost, work)                                                                          \
  ({                                                                                               \
    double timed_start = current_account ? profile_clock() : 0;                                    \
    __auto_type timed_result = (work);                                                             \
    if (current_account)                                                                           \
      profile_charge(cost, timed_start);                                                           \
    timed_result;                                                                                  \
  })

// A copy that is safe from other threads.
Account account_read(const Account *account);

// Copies from global to shared memory that run while the thread goes on. Before sm_80 they wait.
#pragma once
#include "pixel/sample.h"

// Of 4, 8 or a multiple of 16 bytes, aligned for that.
template <class T>
SHARED void copy_async(T *to, const T *from) {
#if __CUDA_ARCH__ >= 800
  u32 address = __cvta_generic_to_shared(to);
  if constexpr (sizeof(T) < 16)
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
                 "n"(sizeof(T))
                 : "memory");
  UNROLLED
  for (int i = 0; i < (int)sizeof(T) / 16; i++)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address + 16 * i),
                 "l"((const uint4 *)from + i)
                 : "memory");
#else
  *to = *from;
#endif
}

// Makes a group of the thread's copies since the last call.
SHARED void group_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// For all the thread's groups but the latest PENDING.
template <int PENDING>
SHARED void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}

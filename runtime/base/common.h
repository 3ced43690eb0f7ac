// Small things that every part of the host uses.
#pragma once
#include <stdbool.h>
#include <string.h>
#include <time.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

// Compiles a function once per instruction set, and picks one at load time. Sanitizers start too
// late for that.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) &&                 \
    !defined(__SANITIZE_ADDRESS__)
#define VECTORISED __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#else
#define VECTORISED
#endif

// Tells the leak check that an allocation may outlast every pointer to it.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define NO_LEAK(memory) ((memory) ? __lsan_ignore_object(memory) : (void)0)
#else
#define NO_LEAK(memory) (void)(memory)
#endif

// Before a loop whose rounds do not read what earlier ones wrote.
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

// The function name_u8, name_u16, name_u32 or name_u64, for items of that many bytes.
#define FOR_SIZE(name, size)                                                                       \
  ((size) == 1 ? name##_u8 : (size) == 2 ? name##_u16 : (size) == 4 ? name##_u32 : name##_u64)

// function(..., count), where a count of up to 4 is a constant, for which it is compiled anew.
#define WITH_FEW(function, count, ...)                                                             \
  ((count) == 1   ? function(__VA_ARGS__, 1)                                                       \
   : (count) == 2 ? function(__VA_ARGS__, 2)                                                       \
   : (count) == 3 ? function(__VA_ARGS__, 3)                                                       \
   : (count) == 4 ? function(__VA_ARGS__, 4)                                                       \
                  : function(__VA_ARGS__, count))

// Opens a function that runs before main, by which a file adds itself to a registry.
#define AT_LOAD(name) __attribute__((constructor)) static void name(void)

// For searching a list of names, most of which differ at once.
static inline bool same_text(const char *a, const char *b) { return *a == *b && !strcmp(a, b); }

static inline double clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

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

// function(..., count), compiled anew for the counts a, b and c. Any other gives `otherwise`.
#define WITH_CONSTANT(function, count, a, b, c, otherwise, ...)                                    \
  ((count) == (a)   ? function(__VA_ARGS__, a)                                                     \
   : (count) == (b) ? function(__VA_ARGS__, b)                                                     \
   : (count) == (c) ? function(__VA_ARGS__, c)                                                     \
                    : function(__VA_ARGS__, otherwise))
// The same for counts of up to 4.
#define WITH_FEW(function, count, ...)                                                             \
  ((count) == 1 ? function(__VA_ARGS__, 1)                                                         \
                : WITH_CONSTANT(function, count, 2, 3, 4, count, __VA_ARGS__))

// Opens a function that runs before main, by which a file adds itself to a registry.
#define AT_LOAD(name) __attribute__((constructor)) static void name(void)

// For searching a list of names, most of which differ at once.
static inline bool same_text(const char *a, const char *b) { return *a == *b && !strcmp(a, b); }

static inline double clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

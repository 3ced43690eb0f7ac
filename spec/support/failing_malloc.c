// Preloaded in front of the C library's allocator, to refuse one allocation and to count live ones.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

atomic_long until_refusal, live_allocations;

// libtiff's own allocations are spared: version 4.5 leaks or crashes when some small ones fail.
static int is_spared(void *caller) {
  Dl_info place;
  return dladdr(caller, &place) && strstr(place.dli_fname, "libtiff");
}

#define REFUSED                                                                                    \
  (--until_refusal == 0 && !is_spared(__builtin_return_address(0)) && (errno = ENOMEM))

static void *counted(void *memory) {
  live_allocations += memory != NULL;
  return memory;
}

void *malloc(size_t size) { return REFUSED ? NULL : counted(__libc_malloc(size)); }

void *calloc(size_t count, size_t size) {
  return REFUSED ? NULL : counted(__libc_calloc(count, size));
}

void *aligned_alloc(size_t alignment, size_t size) {
  return REFUSED ? NULL : counted(__libc_memalign(alignment, size));
}

int posix_memalign(void **memory, size_t alignment, size_t size) {
  return (*memory = aligned_alloc(alignment, size)) ? 0 : ENOMEM;
}

void *realloc(void *memory, size_t size) {
  if (!memory)
    return REFUSED ? NULL : counted(__libc_malloc(size));
  live_allocations -= !size;
  return size && REFUSED ? NULL : __libc_realloc(memory, size);
}

void free(void *memory) {
  live_allocations -= memory != NULL;
  __libc_free(memory);
}

// A large allocation takes the driver longer than a kernel takes to fill it, whatever its size. So
// once a script is seen to want many, they are cut from slabs, and a slab is freed with its last
// part.
#include "cuda/memory.h"

#include "base/common.h"
#include "base/settings.h"
#include "cuda/launch.h"

enum {
  LARGE = 1 << 20,
  ALONE_AT_FIRST = 4,
  PARTS = 32,
  MAX_SLAB = 1 << 30,
  SLAB_SHARE_OF_MEMORY = 16,
  PART_ALIGNMENT = 4096,
  MOST_FILL_PITCH = 1 << 30,
  MOST_FILL_ROWS = 65535
};

typedef struct Slab {
  CUdeviceptr start;
  i64 size, used;
  int parts;
} Slab;

i64 gpu_memory;
static Slab slabs[32];
static i64 slab_bytes;

// Partly used slabs waste memory, so they get a small share of it, and none under a user's limit.
static Slab *slab_with_room(i64 bytes) {
  Slab *unused = NULL;
  for (Slab *slab = slabs; slab < slabs + COUNT_OF(slabs); slab++) {
    if (slab->size - slab->used >= bytes)
      return slab;
    unused = slab->size ? unused : slab;
  }
  i64 size = MIN(PARTS, MAX_SLAB / bytes) * bytes;
  if (!unused || size <= bytes || settings.memory_limit ||
      slab_bytes + size > gpu_memory / SLAB_SHARE_OF_MEMORY ||
      !CU(cuMemAlloc, &unused->start, size))
    return NULL;
  unused->size = size;
  slab_bytes += size;
  return unused;
}

void *gpu_allocate(i64 bytes) {
  static i64 large_requests;
  i64 part = ROUND_UP(bytes, PART_ALIGNMENT);
  Slab *slab = bytes >= LARGE && ++large_requests > ALONE_AT_FIRST ? slab_with_room(part) : NULL;
  if (slab) {
    slab->parts++;
    slab->used += part;
    return as_pointer(slab->start + slab->used - part);
  }
  CUdeviceptr memory;
  return CU(cuMemAlloc, &memory, bytes) ? as_pointer(memory) : NULL;
}

// Kernels read the padding, and ignore it. Cleared, it leaves initcheck only real faults to report.
bool gpu_clear_padding(const Plane *image, i64 block_bytes) {
  i64 used = row_bytes(image->shape), end = shape_bytes(image->shape);
  if (used < image->pitch &&
      (image->pitch >= MOST_FILL_PITCH || image->shape.height > MOST_FILL_ROWS))
    return gpu_fill(image->data, 0, block_bytes);
  return (used == image->pitch ||
          CU(cuMemsetD2D8Async, (CUdeviceptr)image->data + used, image->pitch, 0,
             image->pitch - used, image->shape.height, gpu.stream)) &&
         (end == block_bytes || gpu_fill(image->data + end, 0, block_bytes - end));
}

void gpu_release(void *memory) {
  CUdeviceptr address = (CUdeviceptr)memory;
  for (Slab *slab = slabs; slab < slabs + COUNT_OF(slabs); slab++)
    if (address - slab->start < (u64)slab->size) {
      if (--slab->parts)
        return;
      address = slab->start;
      slab_bytes -= slab->size;
      *slab = (Slab){0};
      break;
    }
  // An error here comes up again at the next call.
  queue_finish();
  driver.cuStreamSynchronize(gpu.stream);
  driver.cuMemFree(address);
}

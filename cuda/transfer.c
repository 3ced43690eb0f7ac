// A large image travels in bands through a few pinned stages: the GPU moves one band while the
// host's cores copy the next. Pinning is slow, so the stages are small and stay. For small images
// the driver's own staging is as good.
#include "cuda/transfer.h"

#include "graph/device.h"

enum { STAGE_COUNT = 2, STAGE_BYTES = 8 << 20 };

typedef struct Stage {
  void *memory;
  CUevent idle; // Follows the GPU's last use of the memory.
} Stage;

static Stage stages[STAGE_COUNT];

static bool queue_copy(const Plane *to, const Plane *from, bool upward) {
  CUDA_MEMCPY2D copy = {.srcMemoryType = upward ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
                        .dstMemoryType = upward ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
                        .WidthInBytes = row_bytes(to->shape),
                        .dstPitch = to->pitch,
                        .srcPitch = from->pitch};
  // The driver takes no pitch of 2 GiB or more.
  copy.Height = MAX(to->pitch, from->pitch) >> 31 ? 1 : to->shape.height;
  if (copy.Height == 1)
    copy.dstPitch = copy.srcPitch = 0;
  for (int y = 0; y < to->shape.height; y += (int)copy.Height) {
    copy.dstDevice = (CUdeviceptr)(copy.dstHost = ROW(u8, *to, y));
    copy.srcDevice = (CUdeviceptr)(copy.srcHost = ROW(u8, *from, y));
    if (!CU(cuMemcpy2DAsync, &copy, gpu.stream))
      return false;
  }
  return true;
}

static int band_rows(Shape shape) { return (int)(STAGE_BYTES / shape_pitch(shape)); }

// 0 for an image that is not staged.
static int band_count(Shape shape) {
  int rows = band_rows(shape);
  return rows && rows < shape.height ? CEIL_DIV(shape.height, rows) : 0;
}

static Plane band_of(const Plane *image, int band) {
  int rows = band_rows(image->shape);
  Plane part = {image->shape, ROW(u8, *image, band * rows), image->pitch};
  part.shape.height = MIN(rows, image->shape.height - band * rows);
  return part;
}

static bool make_stages(void) {
  for (Stage *stage = stages; stage < stages + STAGE_COUNT; stage++)
    if (!(stage->idle || CU(cuEventCreate, &stage->idle, CU_EVENT_DISABLE_TIMING)) ||
        !(stage->memory || CU(cuMemHostAlloc, &stage->memory, STAGE_BYTES, 0)))
      return false;
  return true;
}

// Queues the copy between a band of an image on the GPU and its stage.
static bool move_band(const Plane *image, int band, bool upward) {
  const Stage *stage = &stages[band % STAGE_COUNT];
  Plane part = band_of(image, band), staged = plane_at(stage->memory, part.shape);
  return (upward ? queue_copy(&part, &staged, true) : queue_copy(&staged, &part, false)) &&
         CU(cuEventRecord, stage->idle, gpu.stream);
}

// Copies between a band of the host's image and its stage, once the GPU has done with that.
static bool copy_band(const Plane *host, int band, bool upward) {
  const Stage *stage = &stages[band % STAGE_COUNT];
  Plane part = band_of(host, band), staged = plane_at(stage->memory, part.shape);
  return CU(cuEventSynchronize, stage->idle) &&
         (upward ? cpu_copy(&staged, &part) : cpu_copy(&part, &staged));
}

bool gpu_upload(const Plane *to, const Plane *host) {
  int bands = band_count(to->shape);
  if (!bands)
    return queue_copy(to, host, true); // The driver stages pageable memory before it returns.
  bool done = make_stages();
  for (int band = 0; done && band < bands; band++)
    done = copy_band(host, band, true) && move_band(to, band, true);
  return done;
}

bool gpu_download(const Plane *host, const Plane *from) {
  int bands = band_count(from->shape);
  if (!bands)
    return queue_copy(host, from, false) && CU(cuStreamSynchronize, gpu.stream);
  bool done = make_stages() && move_band(from, 0, false);
  for (int band = 0; done && band < bands; band++)
    done = (band + 1 == bands || move_band(from, band + 1, false)) && copy_band(host, band, false);
  return done;
}

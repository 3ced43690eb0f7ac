// Copies between the GPU and the host's pageable memory, which is free for other use on return.
#pragma once
#include "cuda/driver.h"
#include "pixel/plane.h"

bool gpu_upload(const Plane *to, const Plane *host);
bool gpu_download(const Plane *host, const Plane *from);

// A back end around the real one for --profile. It waits for each piece of work, to time it.
#include "base/profile.h"
#include "graph/device.h"

static const Backend *real;

static bool timed_upload(const Plane *to, const Plane *host) {
  return real->sync() && TIMED(COST_COPIES, real->upload(to, host) && real->sync());
}

static bool timed_download(const Plane *host, const Plane *from) {
  return real->sync() && TIMED(COST_COPIES, real->download(host, from));
}

static bool timed_run(Task *task) {
  if (current_account)
    current_account->steps++;
  return real->sync() && TIMED(COST_KERNELS, real->run(task) && real->sync());
}

const Backend *timed_device(const Backend *backend) {
  static Backend timed;
  real = backend;
  timed = *backend;
  timed.upload = timed_upload;
  timed.download = timed_download;
  timed.run = timed_run;
  return &timed;
}

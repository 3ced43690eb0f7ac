// The content goes to a draft in the target's folder, which is then renamed over the target. Where
// the file system allows, the draft has no name until it is whole, so that not even a killed
// process leaves anything behind.
#include "io/atomic_file.h"

#include "base/error.h"
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool system_ok(bool succeeded) { return succeeded || fail("%s", strerror(errno)); }

bool file_put(FILE *file, const void *data, size_t bytes) {
  return system_ok(fwrite(data, 1, bytes, file) == bytes);
}

static bool make_folders(char *path) {
  struct stat status;
  if (stat(path, &status) == 0)
    return true;
  char *slash = strrchr(path, '/');
  if (slash && slash > path) {
    *slash = 0;
    bool made = make_folders(path);
    *slash = '/';
    if (!made)
      return false;
  }
  return mkdir(path, 0777) == 0 || errno == EEXIST ||
         fail("cannot make the folder %s: %s", path, strerror(errno));
}

// Writes through a copy of the descriptor, since closing is where a network disk reports failure.
static bool fill(int descriptor, FileContent content, void *context) {
  FILE *file = fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "wb");
  if (!file)
    return system_ok(false);
  char buffer[64 << 10];
  setvbuf(file, buffer, _IOFBF, sizeof buffer);
  bool written = content(file, context) && system_ok(!fflush(file) && !ferror(file));
  bool closed = fclose(file) == 0;
  return written && system_ok(closed);
}

static bool give_name(int descriptor, const char *name) {
  char link[32];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return system_ok(linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0);
}

static bool replace(const char *target, const struct stat *old, FileContent content,
                    void *context) {
  char copy[PATH_MAX], draft[PATH_MAX + 32];
  snprintf(copy, sizeof copy, "%s", target);
  char *folder = dirname(copy);
  unsigned long long tag;
  if (!make_folders(folder) || !system_ok(getentropy(&tag, sizeof tag) == 0))
    return false;
  snprintf(draft, sizeof draft, "%s/.gpuimg-%016llx", folder, tag);

  mode_t mode = old ? 0600 : 0666;
  int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  bool named = descriptor < 0;
  if (named)
    descriptor = open(draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  if (descriptor < 0)
    return system_ok(false);
  if (old) { // As far as we are allowed, and the file system knows of owners.
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0)
      (void)!fchown(descriptor, -1, old->st_gid);
    fchmod(descriptor, old->st_mode & 0777);
  }
  // Only a file that takes another's place is worth waiting for the disk: a power cut must not
  // lose both.
  bool done = fill(descriptor, content, context) && system_ok(!old || !fdatasync(descriptor)) &&
              (named || give_name(descriptor, draft)) && system_ok(!rename(draft, target));
  if (!done)
    unlink(draft);
  close(descriptor);
  return done;
}

static bool is_standard_output(const struct stat *file) {
  struct stat output;
  return !fstat(STDOUT_FILENO, &output) && output.st_dev == file->st_dev &&
         output.st_ino == file->st_ino;
}

static bool write_to(const char *path, FileContent content, void *context) {
  struct stat old;
  if (stat(path, &old) != 0)
    return system_ok(errno == ENOENT && *path) && replace(path, NULL, content, context);
  if (is_standard_output(&old))
    return system_ok(!fflush(stdout)) && fill(STDOUT_FILENO, content, context);
  if (S_ISREG(old.st_mode)) {
    char target[PATH_MAX];
    return system_ok(realpath(path, target) && !access(target, W_OK)) &&
           replace(target, &old, content, context);
  }
  int descriptor = open(path, O_WRONLY | O_CLOEXEC);
  if (descriptor < 0)
    return system_ok(false);
  bool done = fill(descriptor, content, context);
  close(descriptor);
  return done;
}

bool file_write(const char *path, FileContent content, void *context) {
  return write_to(path, content, context) || fail("%s: %s", path, error_message());
}

// Files, at once or as errands that gi.batch leaves to other threads.
#include "base/error.h"
#include "base/settings.h"
#include "bind/bind.h"
#include "graph/device.h"
#include "io/atomic_file.h"
#include "io/errands.h"
#include "io/paths.h"
#include "io/ply.h"
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const char ERRAND[] = "gpuimg errand";
static int batch_depth;

// Fresh memory costs as much as a plain file takes to read, so this serves one call after another.
enum { MAX_KEPT_BYTES = 64 << 20 };
static HostImage kept;

// A finaliser that runs meanwhile may load or save too.
static HostImage borrow_image(void) {
  HostImage image = kept;
  kept = (HostImage){0};
  return image;
}

static void return_image(HostImage image) {
  host_image_free(&kept);
  kept = image;
  if (kept.capacity > MAX_KEPT_BYTES)
    host_image_free(&kept);
}

static const char *check_path(lua_State *L, int index) {
  size_t length;
  const char *path = luaL_checklstring(L, index, &length);
  check(L, strlen(path) == length || fail("a path cannot hold a zero byte, as \"%s\" does", path));
  return path;
}

// A path whose file is about to be used, so that a save to it has to end first.
static const char *check_settled_path(lua_State *L, int index) {
  const char *path = check_path(L, index);
  errands_settle(path);
  return path;
}

static bool upload(Node **handle, const Plane *image, const char *path) {
  *handle = node_upload(image);
  return *handle || fail("%s: %s", path, error_message());
}

// (path, page, palette_indices, libpng_only)
static int load(lua_State *L) {
  const char *path = check_settled_path(L, 1);
  LoadOptions options = {luaL_checkint(L, 2), lua_toboolean(L, 3), lua_toboolean(L, 4)};
  Node **handle = push_handle(L);
  device_start();
  HostImage image = borrow_image();
  bool done = image_load(path, options, &image) && upload(handle, &image.plane, path);
  return_image(image);
  check(L, done);
  return 1;
}

static int pages(lua_State *L) {
  int count;
  check(L, image_pages(check_settled_path(L, 1), &count));
  lua_pushinteger(L, count);
  return 1;
}

static int release_errand(lua_State *L) {
  Errand **errand = luaL_checkudata(L, 1, ERRAND);
  errand_free(*errand);
  *errand = NULL;
  if (!batch_depth)
    errands_trim();
  return 0;
}

static Errand **push_errand(lua_State *L) {
  Errand **errand = lua_newuserdata(L, sizeof(Errand *));
  *errand = NULL;
  if (luaL_newmetatable(L, ERRAND)) {
    lua_pushcfunction(L, release_errand);
    lua_setfield(L, -2, "__gc");
  }
  lua_setmetatable(L, -2);
  return errand;
}

static Errand *check_errand(lua_State *L) {
  Errand *errand = *(Errand **)luaL_checkudata(L, 1, ERRAND);
  check(L, errand || fail("the errand is over"));
  return errand;
}

static bool download(Node *node, HostImage *image) {
  return host_image_reserve(image, node->shape) && node_download(node, &image->plane);
}

static bool save_now(Node *node, const char *path, const SaveOptions *options) {
  HostImage image = borrow_image();
  errands_settle(path);
  bool done = download(node, &image) && image_save(path, &image.plane, options);
  return_image(image);
  return done;
}

static bool save_behind(Node *node, const char *path, SaveOptions *options, Errand **errand) {
  Plane samples;
  *errand = errand_save(path, node->shape, options, &samples);
  if (!*errand || !node_download(node, &samples))
    return false;
  errand_start(*errand);
  return true;
}

// (image, path, quality, compression, level, metadata_from). In a batch: returns an errand and its
// bytes.
static int save(lua_State *L) {
  static const char *const compressions[] = {"default", "none", "deflate", "lzw", "packbits", NULL};
  Node *node = check_image(L, 1);
  const char *path = check_path(L, 2);
  SaveOptions options = {.quality = luaL_optint(L, 3, 0),
                         .compression = luaL_checkoption(L, 4, "default", compressions),
                         .level = luaL_optint(L, 5, 0)};
  const char *source = lua_isnoneornil(L, 6) ? NULL : check_settled_path(L, 6);
  Errand **errand = batch_depth ? push_errand(L) : NULL;
  bool done = (!source || metadata_load(source, node->shape, &options.metadata)) &&
              image_can_save(path, node->shape, &options) &&
              (errand ? save_behind(node, path, &options, errand) : save_now(node, path, &options));
  metadata_free(&options.metadata);
  check(L, done);
  lua_pushnumber(L, (double)shape_bytes(node->shape));
  return errand ? 2 : 0;
}

// (path): returns an errand and its bytes.
static int load_ahead(lua_State *L) {
  const char *path = check_path(L, 1);
  Errand **errand = push_errand(L);
  i64 bytes;
  *errand = errand_load(path, &bytes);
  check(L, *errand);
  lua_pushnumber(L, (double)bytes);
  return 2;
}

// Ends the errand in the first argument. Returns the value on top of the stack, or nil and the
// cause.
static int end_errand(lua_State *L, bool succeeded) {
  release_errand(L);
  if (succeeded)
    return 1;
  lua_pushnil(L);
  lua_pushstring(L, error_message());
  return 2;
}

// (errand, path)
static int finish_load(lua_State *L) {
  const char *path = check_path(L, 2);
  Node **handle = push_handle(L);
  const Plane *image = errand_image(check_errand(L));
  check(L, device()); // No fault of this file's.
  errands_leave_pool = !strcmp(device()->kind, "cpu");
  return end_errand(L, image && upload(handle, image, path));
}

static int finish_save(lua_State *L) {
  lua_pushboolean(L, true);
  return end_errand(L, errand_wait(check_errand(L)));
}

static int is_done(lua_State *L) {
  lua_pushboolean(L, errand_is_done(check_errand(L)));
  return 1;
}

static void erase_progress_bar(void) { (void)!write(STDERR_FILENO, "\033[J", 3); }

static void erase_and_die(int number) {
  erase_progress_bar();
  signal(number, SIG_DFL);
  raise(number);
}

// Calls a function during which saves are errands. This is C because after Ctrl-C no Lua code runs
// that could tidy up.
static int run_batch(lua_State *L) {
  device_start();
  struct sigaction on_interrupt;
  sigaction(SIGINT, NULL, &on_interrupt);
  bool on_terminal = isatty(STDERR_FILENO);
  bool erases = on_terminal && on_interrupt.sa_handler == SIG_DFL;
  if (erases)
    signal(SIGINT, erase_and_die);
  batch_depth++;
  int status = lua_pcall(L, 0, 0, 0);
  batch_depth--;
  if (erases)
    signal(SIGINT, SIG_DFL);
  if (status && on_terminal)
    erase_progress_bar();
  errands_settle(NULL);
  errands_trim();
  return status ? lua_error(L) : 0;
}

static int get_batch_depth(lua_State *L) {
  lua_pushinteger(L, batch_depth);
  return 1;
}

// The threads, the bytes that may wait in errands, and whether standard error is a terminal.
static int batch_settings(lua_State *L) {
  i64 bytes = host_memory() / 4;
  lua_pushinteger(L, settings.threads);
  lua_pushnumber(L, (double)(settings.memory_limit ? MIN(settings.memory_limit, bytes) : bytes));
  lua_pushboolean(L, isatty(STDERR_FILENO));
  return 3;
}

static int shard(lua_State *L) {
  lua_pushinteger(L, settings.shard);
  lua_pushinteger(L, settings.shards);
  return 2;
}

static bool put_string(FILE *file, void *L) {
  return file_put(file, lua_tostring(L, 2), lua_objlen(L, 2));
}

// (path, text)
static int write_file(lua_State *L) {
  luaL_checktype(L, 2, LUA_TSTRING);
  check(L, file_write(check_settled_path(L, 1), put_string, L));
  return 0;
}

// (path, points, colours or nil)
static int save_ply(lua_State *L) {
  const char *path = check_settled_path(L, 1);
  Node *point_node = check_image(L, 2),
       *colour_node = lua_isnoneornil(L, 3) ? NULL : check_image(L, 3);
  HostImage points = {0}, colours = {0};
  bool done = download(point_node, &points) && (!colour_node || download(colour_node, &colours)) &&
              ply_save(path, (Cloud){points.plane, colours.plane});
  host_image_free(&points);
  host_image_free(&colours);
  check(L, done);
  return 0;
}

static int push_paths(lua_State *L) {
  const glob_t *paths = lua_touserdata(L, 1);
  lua_newtable(L);
  for (size_t i = 0, count = 0; i < paths->gl_pathc; i++)
    if (!i || strcmp(paths->gl_pathv[i], paths->gl_pathv[i - 1]) != 0) {
      lua_pushstring(L, paths->gl_pathv[i]);
      lua_rawseti(L, -2, (int)++count);
    }
  return 1;
}

static int find_paths(lua_State *L) {
  const char *pattern = check_path(L, 1);
  glob_t paths;
  lua_pushcfunction(L, push_paths);
  lua_pushlightuserdata(L, &paths);
  errands_settle(NULL);
  bool done = glob_paths(pattern, &paths) && (!lua_pcall(L, 1, 1, 0) || fail("out of memory"));
  globfree(&paths);
  check(L, done);
  return 1;
}

static int formats(lua_State *L) {
  lua_pushstring(L, image_format_names);
  return 1;
}

BINDINGS(files, {"load", load}, {"pages", pages}, {"save", save}, {"load_ahead", load_ahead},
         {"finish_load", finish_load}, {"finish_save", finish_save}, {"is_done", is_done},
         {"run_batch", run_batch}, {"batch_depth", get_batch_depth},
         {"batch_settings", batch_settings}, {"shard", shard}, {"write_file", write_file},
         {"save_ply", save_ply}, {"glob", find_paths}, {"formats", formats});

// Ctrl-C as a Lua error.
//
// A hook alone never fires in a compiled loop. With LuaJIT's profiler on, compiled code leaves its
// trace at the next line after a SIGPROF, and then meets the hook.
#include "base/error.h"
#include "bind/bind.h"
#include <luajit.h>
#include <signal.h>

static lua_State *volatile running;

// Stays set until `interruptible` returns, so that the user's pcall cannot swallow it.
static void stop(lua_State *L, __attribute__((unused)) lua_Debug *event) {
  error_set("interrupted");
  raise_error(L);
}

static void on_interrupt(__attribute__((unused)) int number) {
  if (running) {
    lua_sethook(running, stop, LUA_MASKRET | LUA_MASKCOUNT, 1);
    raise(SIGPROF);
  }
}

static void take_no_sample(__attribute__((unused)) void *data, __attribute__((unused)) lua_State *L,
                           __attribute__((unused)) int samples, __attribute__((unused)) int state) {
}

// From here on, Ctrl-C outside `interruptible` only breaks off a wait for input.
static int catch_interrupts(lua_State *L) {
  signal(SIGPROF, SIG_IGN); // What comes back when the user's own profiling stops.
  luaJIT_profile_start(L, "li2000000", take_no_sample, NULL);
  sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
  return 0;
}

static void disarm(lua_State *L) {
  running = NULL;
  if (lua_gethook(L) == stop)
    lua_sethook(L, NULL, 0, 0);
}

static int handle_error(lua_State *L) {
  disarm(L);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  return 1;
}

// (function, message handler): as xpcall, with one result. Calls do not nest.
static int interruptible(lua_State *L) {
  lua_settop(L, 2);
  lua_pushcclosure(L, handle_error, 1);
  lua_pushvalue(L, 1);
  running = L;
  bool done = lua_pcall(L, 0, 1, 2) == 0;
  disarm(L);
  lua_pushboolean(L, done);
  lua_insert(L, -2);
  return 2;
}

BINDINGS(interrupt, {"catch_interrupts", catch_interrupts}, {"interruptible", interruptible});

// Running graphs, and asking about the runtime.
#include "base/settings.h"
#include "bind/bind.h"
#include "graph/device.h"
#include "graph/evaluate.h"
#include <stdlib.h>

static int eval(lua_State *L) {
  int count = lua_gettop(L);
  Node *nodes[count + 1];
  for (int i = 0; i < count; i++)
    nodes[i] = check_image(L, i + 1);
  check(L, nodes_evaluate(nodes, count));
  return count;
}

static int explain(lua_State *L) {
  char *text = node_explain(check_image(L, 1));
  check(L, text);
  lua_pushstring(L, text);
  free(text);
  return 1;
}

static int sync(lua_State *L) {
  check(L, device_sync());
  return 0;
}

static int describe_device(lua_State *L) {
  check(L, device());
  lua_pushstring(L, device()->kind);
  lua_pushstring(L, device()->name);
  lua_pushnumber(L, (double)pool_limit());
  lua_pushstring(L, kernel_cache_folder());
  return 4;
}

static void set_count(lua_State *L, const char *name, i64 count) {
  lua_pushnumber(L, (double)count);
  lua_setfield(L, -2, name);
}

static int statistics(lua_State *L) {
  lua_createtable(L, 0, 4);
  set_count(L, "kernels", stats.kernels);
  set_count(L, "compiles", stats.compiles);
  set_count(L, "bytes", stats.bytes);
  set_count(L, "peak_bytes", stats.peak_bytes);
  return 1;
}

static int seconds(lua_State *L) {
  lua_pushnumber(L, clock_seconds());
  return 1;
}

static int set(lua_State *L) {
  check(L, settings_set(luaL_checkstring(L, 1), luaL_checkstring(L, 2)));
  return 0;
}

static int configure(lua_State *L) {
  check(L, settings_complete());
  return 0;
}

BINDINGS(runtime, {"eval", eval}, {"explain", explain}, {"sync", sync}, {"device", describe_device},
         {"stats", statistics}, {"clock", seconds}, {"set", set}, {"configure", configure});

// Serves the embedded Lua modules to `require`.
#include "base/embedded.h"
#include "bind/bind.h"
#include <string.h>

// busted forgets package.loaded between spec files, and images must keep their methods. So each
// module runs once, and stays in the registry under its name.
static int load_once(lua_State *L) {
  const char *name = lua_tostring(L, lua_upvalueindex(1));
  const EmbeddedFile *file = lua_touserdata(L, lua_upvalueindex(2));
  lua_getfield(L, LUA_REGISTRYINDEX, name);
  if (!lua_isnil(L, -1))
    return 1;
  if (!file)
    lua_pushcfunction(L, open_core);
  else if (luaL_loadbuffer(L, file->text, strlen(file->text), lua_pushfstring(L, "=[%s]", name)))
    return lua_error(L);
  lua_call(L, 0, 1);
  lua_pushvalue(L, -1);
  lua_setfield(L, LUA_REGISTRYINDEX, name);
  return 1;
}

static void preload(lua_State *L, int table, const char *name, const EmbeddedFile *file) {
  lua_pushstring(L, name);
  lua_pushlightuserdata(L, (void *)file);
  lua_pushcclosure(L, load_once, 2);
  lua_setfield(L, table, name);
}

void preload_modules(lua_State *L) {
  int top = lua_gettop(L), table = top + 2;
  lua_getglobal(L, "package");
  lua_getfield(L, -1, "preload");
  preload(L, table, "gpuimg.core", NULL);
  for (const EmbeddedFile *file = embedded_files; file->path; file++)
    if (!strncmp(file->path, "lua/", 4)) {
      const char *stem = luaL_gsub(L, luaL_gsub(L, file->path + 4, "/init.lua", ""), ".lua", "");
      preload(L, table, luaL_gsub(L, stem, "/", "."), file);
      lua_settop(L, table);
    }
  lua_settop(L, top);
}

static int open_module(lua_State *L, const char *name) {
  preload_modules(L);
  lua_getglobal(L, "package");
  lua_getfield(L, -1, "preload");
  lua_getfield(L, -1, name);
  lua_call(L, 0, 1);
  return 1;
}

// What a script may require first. Lua looks for both in gpuimg.so.
#define EXPORTED __attribute__((visibility("default")))
EXPORTED int luaopen_gpuimg(lua_State *L) { return open_module(L, "gpuimg"); }
EXPORTED int luaopen_gpuimg_assert(lua_State *L) { return open_module(L, "gpuimg.assert"); }

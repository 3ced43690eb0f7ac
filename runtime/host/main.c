// The gpuimg program: a Lua state with the embedded modules, handed to lua/gpuimg/cli.lua.
#include "bind/bind.h"
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

static int run(lua_State *L) {
  char **arguments = lua_touserdata(L, 1);
  luaL_openlibs(L);
  preload_modules(L);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "gpuimg.cli");
  lua_call(L, 1, 1);
  lua_newtable(L);
  for (int i = 0; arguments[i]; i++) {
    lua_pushstring(L, arguments[i]);
    lua_rawseti(L, -2, i);
  }
  lua_call(L, 1, 0);
  return 0;
}

#ifdef __SANITIZE_ADDRESS__
// LuaJIT's own allocator would hide its objects from the sanitizer.
static void *reallocate(__attribute__((unused)) void *context, void *memory,
                        __attribute__((unused)) size_t old_size, size_t size) {
  memory = memory || size ? realloc(memory, size) : NULL;
  NO_LEAK(memory); // LuaJIT holds some by pointers that a leak check cannot follow.
  return memory;
}
#define luaL_newstate() lua_newstate(reallocate, NULL)
#endif

int main(__attribute__((unused)) int argc, char **argv) {
  // One stream needs one of the driver's work queues, and each costs time at the start and the end.
  // This is set here because no other thread runs yet.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
  lua_State *L = luaL_newstate();
  if (L && lua_cpcall(L, run, argv) == 0)
    return 0;
  fprintf(stderr, "gpuimg: %s\n", L ? lua_tostring(L, -1) : "out of memory");
  return 1;
}

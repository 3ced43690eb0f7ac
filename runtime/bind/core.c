#include "base/error.h"
#include "bind/bind.h"

static Bindings *all_bindings;
static lua_State *caller; // Of the binding that is running.
static bool collecting;

void bindings_register(Bindings *bindings) {
  bindings->next = all_bindings;
  all_bindings = bindings;
}

void raise_error(lua_State *L) {
  lua_pushstring(L, error_message());
  lua_getfield(L, LUA_REGISTRYINDEX, "gpuimg.errors"); // Where modules.c keeps it, once loaded.
  if (lua_istable(L, -1)) {
    lua_getfield(L, -1, "raise");
    lua_pushliteral(L, "%s");
    lua_pushvalue(L, -4);
    lua_call(L, 2, 0);
  }
  lua_pop(L, 1);
  lua_error(L);
  __builtin_unreachable();
}

static int collect_garbage(lua_State *L) { return lua_gc(L, LUA_GCCOLLECT, 0); }

static void collect_handles(void) {
  collecting = true;
  if (lua_cpcall(caller, collect_garbage, NULL))
    lua_pop(caller, 1); // An error in one of the script's own finalisers must not unwind a plan.
  collecting = false;
}

static int call_binding(lua_State *L) {
  if (collecting)
    return luaL_error(L, "gpuimg cannot be called from a finaliser");
  caller = L;
  if (profiling)
    current_account = account_of_caller(L);
  const luaL_Reg *binding = lua_touserdata(L, lua_upvalueindex(2));
  return binding->func(L);
}

int open_core(lua_State *L) {
  pool_collector = collect_handles;
  lua_newtable(L);
  for (const Bindings *group = all_bindings; group; group = group->next)
    for (const luaL_Reg *binding = group->functions; binding->name; binding++) {
      push_handle_metatable(L);
      lua_pushlightuserdata(L, (void *)binding);
      lua_pushcclosure(L, call_binding, 2);
      lua_setfield(L, -2, binding->name);
    }
  lua_pushliteral(L, GPUIMG_VERSION);
  lua_setfield(L, -2, "version");
  return 1;
}

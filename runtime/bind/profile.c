// Finds the script's line for --profile, and hands the accounts to Lua.
#include "base/error.h"
#include "bind/bind.h"
#include <string.h>

static const char ACCOUNTS[] = "gpuimg accounts"; // In the registry, by "source:line".

Account *account_of_caller(lua_State *L) {
  lua_Debug frame;
  bool found = false;
  for (int level = 1; !found && lua_getstack(L, level, &frame); level++)
    found = lua_getinfo(L, "Sl", &frame) && frame.currentline > 0 &&
            strncmp(frame.source, "=[gpuimg", strlen("=[gpuimg")) != 0;
  if (!found)
    return NULL;
  lua_getfield(L, LUA_REGISTRYINDEX, ACCOUNTS);
  const char *place = lua_pushfstring(
      L, "%s:%d", *frame.source == '@' ? frame.source + 1 : frame.short_src, frame.currentline);
  lua_getfield(L, -2, place);
  Account *account = lua_touserdata(L, -1);
  if (!account) { // Never freed: nodes and threads may outlast the Lua state.
    account = allocate(sizeof *account);
    check(L, account);
    NO_LEAK(account);
    lua_pushlightuserdata(L, account);
    lua_setfield(L, -4, place);
  }
  lua_pop(L, 3);
  return account;
}

static int start_profile(lua_State *L) {
  lua_newtable(L);
  lua_setfield(L, LUA_REGISTRYINDEX, ACCOUNTS);
  profiling = true;
  return 0;
}

static void push_account(lua_State *L, Account account) {
  lua_createtable(L, COST_COUNT, 2);
  for (int cost = 0; cost < COST_COUNT; cost++) {
    lua_pushnumber(L, account.seconds[cost]);
    lua_rawseti(L, -2, cost + 1);
  }
  lua_pushnumber(L, (double)account.steps);
  lua_setfield(L, -2, "steps");
  lua_pushnumber(L, (double)account.peak_bytes);
  lua_setfield(L, -2, "peak_bytes");
}

static int accounts(lua_State *L) {
  lua_newtable(L);
  lua_getfield(L, LUA_REGISTRYINDEX, ACCOUNTS);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    push_account(L, account_read(lua_touserdata(L, -1)));
    lua_setfield(L, -5, lua_tostring(L, -3));
  }
  lua_pop(L, 1);
  return 1;
}

BINDINGS(profile, {"start_profile", start_profile}, {"accounts", accounts});

// An image in Lua is a userdata that holds one reference to a node.
#include "base/error.h"
#include "bind/bind.h"
#include "pixel/type.h"

static Node **check_handle(lua_State *L, int index) {
  Node **handle = lua_touserdata(L, index);
  if (!handle || !lua_getmetatable(L, index) || !lua_rawequal(L, -1, HANDLE_METATABLE))
    luaL_typerror(L, index, "gpuimg image");
  lua_pop(L, 1);
  return handle;
}

static int release(lua_State *L) {
  Node **handle = check_handle(L, 1);
  node_release(*handle);
  *handle = NULL;
  return 0;
}

void push_handle_metatable(lua_State *L) {
  if (luaL_newmetatable(L, "gpuimg image")) {
    lua_pushvalue(L, -1);
    lua_pushcclosure(L, release, 1);
    lua_setfield(L, -2, "__gc");
  }
}

static int metatable(lua_State *L) {
  lua_pushvalue(L, HANDLE_METATABLE);
  return 1;
}

Node **push_handle(lua_State *L) {
  Node **handle = lua_newuserdata(L, sizeof(Node *));
  *handle = NULL;
  metatable(L);
  lua_setmetatable(L, -2);
  return handle;
}

Node *check_image(lua_State *L, int index) {
  Node *node = *check_handle(L, index);
  check(L, node || fail("the image has been freed"));
  return node;
}

Type check_type(lua_State *L, int index) { return luaL_checkoption(L, index, NULL, type_names); }

Shape check_shape(lua_State *L, int index) {
  Shape shape;
  check(L, shape_make(&shape, luaL_checkinteger(L, index), luaL_checkinteger(L, index + 1),
                      luaL_checkinteger(L, index + 2), check_type(L, index + 3)));
  return shape;
}

static int share(lua_State *L) {
  Node **handle = push_handle(L);
  *handle = node_retain(check_image(L, 1));
  return 1;
}

BINDINGS(handle, {"metatable", metatable}, {"share", share}, {"free", release});

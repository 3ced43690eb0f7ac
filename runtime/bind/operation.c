// Building an operation's node.
#include "base/error.h"
#include "bind/bind.h"
#include <string.h>

// Of the value on top of the stack.
static int value_count(lua_State *L) { return lua_istable(L, -1) ? (int)lua_objlen(L, -1) : 1; }

static void copy_values(lua_State *L, double *values) {
  if (!lua_istable(L, -1)) {
    *values = lua_isboolean(L, -1) ? lua_toboolean(L, -1) : lua_tonumber(L, -1);
    return;
  }
  for (int i = 0, count = value_count(L); i < count; i++) {
    lua_rawgeti(L, -1, i + 1);
    values[i] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
}

// One allocation: the parameters, then their values, then their names.
static Parameter *copy_parameters(lua_State *L, int table) {
  size_t count = 0, value_total = 0, name_total = 0;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), count++) {
    luaL_checktype(L, -2, LUA_TSTRING);
    value_total += value_count(L);
    name_total += lua_objlen(L, -2) + 1;
  }
  Parameter *parameters =
      allocate((count + 1) * sizeof(Parameter) + value_total * sizeof(double) + name_total);
  check(L, parameters);
  double *values = (double *)(parameters + count + 1);
  char *names = (char *)(values + value_total);
  Parameter *next = parameters;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), next++) {
    *next = (Parameter){names, value_count(L), values};
    copy_values(L, values);
    values += next->count;
    names = stpcpy(names, lua_tostring(L, -2)) + 1;
  }
  return parameters;
}

static int apply(lua_State *L) {
  enum { NAME = 1, INPUTS, PARAMETERS, SHAPE };
  const Operation *operation = operation_find(luaL_checkstring(L, NAME));
  luaL_argcheck(L, operation, NAME, "no such operation");
  luaL_checktype(L, PARAMETERS, LUA_TTABLE);
  Node *inputs[MAX_CHANNELS];
  int count = (int)lua_objlen(L, INPUTS);
  luaL_argcheck(L, lua_istable(L, INPUTS) && count <= COUNT_OF(inputs), INPUTS, "not a short list");
  for (int i = 0; i < count; i++) {
    lua_rawgeti(L, INPUTS, i + 1);
    inputs[i] = check_image(L, -1);
    lua_pop(L, 1);
  }
  Shape shape = count && lua_isnone(L, SHAPE) ? inputs[0]->shape : check_shape(L, SHAPE);
  Node **handle = push_handle(L);
  return fill_handle(
      L, handle, node_operation(operation, shape, copy_parameters(L, PARAMETERS), count, inputs));
}

BINDINGS(operation, {"apply", apply});

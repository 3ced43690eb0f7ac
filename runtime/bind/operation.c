// Building an operation's node, and looking back into one.
#include "base/error.h"
#include "base/settings.h"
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

static int recipe(lua_State *L) {
  const Node *node = check_image(L, 1);
  if (!settings.fuse || node->kind != NODE_OPERATION ||
      strcmp(node->operation->name, luaL_checkstring(L, 2)) != 0)
    return 0;
  lua_createtable(L, node->input_count, 0);
  for (int i = 0; i < node->input_count; i++) {
    Node **handle = push_handle(L);
    *handle = node_retain(node->inputs[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_newtable(L);
  for (const Parameter *parameter = node->parameters; parameter->name; parameter++) {
    lua_createtable(L, parameter->count, 0);
    for (int i = 0; i < parameter->count; i++) {
      lua_pushnumber(L, parameter->values[i]);
      lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, parameter->name);
  }
  return 2;
}

BINDINGS(operation, {"apply", apply}, {"recipe", recipe});

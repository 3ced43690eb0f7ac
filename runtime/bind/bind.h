// The functions of the Lua module gpuimg.core, on which lua/gpuimg builds the public ones.
//
// Raising unwinds the C stack, so a binding makes its Lua values first and takes C resources last.
#pragma once
#include "graph/node.h"
#include <lauxlib.h>

typedef struct Bindings {
  const luaL_Reg *functions;
  struct Bindings *next;
} Bindings;

void bindings_register(Bindings *bindings);

// BINDINGS(group, {"name", function}, ...) adds functions to gpuimg.core.
#define BINDINGS(group, ...)                                                                       \
  static const luaL_Reg group##_functions[] = {__VA_ARGS__, {NULL, NULL}};                         \
  static Bindings group##_bindings;                                                                \
  AT_LOAD(bind_##group) { bindings_register(&group##_bindings); }                                  \
  static Bindings group##_bindings = {group##_functions, NULL}

// Raises error_message() at the user's line.
__attribute__((noreturn)) void raise_error(lua_State *L);

static inline void check(lua_State *L, bool succeeded) {
  if (!succeeded)
    raise_error(L);
}

// Every binding has this upvalue, as looking it up by name would be a good part of a call's time.
#define HANDLE_METATABLE lua_upvalueindex(1)
void push_handle_metatable(lua_State *L);
// Pushes an empty handle.
Node **push_handle(lua_State *L);
// Gives the handle a new reference, or raises if there is none. Returns 1, as a binding would.
static inline int fill_handle(lua_State *L, Node **handle, Node *node) {
  *handle = node;
  check(L, node);
  return 1;
}
// The node of a handle that has not been freed.
Node *check_image(lua_State *L, int index);
Type check_type(lua_State *L, int index);
// From four arguments: width, height, channels, type.
Shape check_shape(lua_State *L, int index);

// For --profile: that of the innermost line that is the user's, or NULL.
Account *account_of_caller(lua_State *L);

// Pushes gpuimg.core.
int open_core(lua_State *L);
// Lets `require` find gpuimg and its embedded modules.
void preload_modules(lua_State *L);

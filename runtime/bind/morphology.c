// Building one pass of an erosion or a dilation.
#include "bind/bind.h"
#include "ops/morphology/pass.h"
#include "pixel/type.h"

static int erode(lua_State *L) {
  enum { OPERATION = 1, IMAGE, EARLIER, DILATE, WIDTH, HEIGHT, STEP, BOXES };
  Pass pass;
  Node *input = check_image(L, IMAGE);
  Node *earlier = lua_isnil(L, EARLIER) ? NULL : check_image(L, EARLIER);
  const Operation *operation = operation_find(luaL_checkstring(L, OPERATION));
  luaL_argcheck(L, operation, OPERATION, "no such operation");
  pass.dilate = lua_toboolean(L, DILATE);
  pass.step = luaL_checkint(L, STEP);
  pass.count = (lua_gettop(L) - STEP) / 4;
  luaL_argcheck(L, pass.count > 0 && pass.count <= MAX_BOXES, BOXES, "not a few boxes");
  for (int i = 0, at = BOXES; i < pass.count; i++, at += 4)
    pass.boxes[i] = (Box){luaL_checkint(L, at), luaL_checkint(L, at + 1), luaL_checkint(L, at + 2),
                          luaL_checkint(L, at + 3)};
  Shape shape = input->shape;
  check(L, shape_make(&shape, luaL_checkinteger(L, WIDTH), luaL_checkinteger(L, HEIGHT),
                      shape.channels, shape.type));
  Node **handle = push_handle(L);
  return fill_handle(L, handle, node_of_pass(operation, shape, &pass, input, earlier));
}

BINDINGS(morphology, {"erode", erode});

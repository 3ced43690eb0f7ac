// Building nodes.
#include "base/error.h"
#include "bind/bind.h"
#include "graph/views.h"
#include "pixel/type.h"

static int constant(lua_State *L) {
  Shape shape = check_shape(L, 1);
  double value = luaL_checknumber(L, 5);
  Node **handle = push_handle(L);
  return fill_handle(L, handle, node_constant(shape, value));
}

static int coordinates(lua_State *L) {
  Shape shape;
  check(L, shape_make(&shape, luaL_checkinteger(L, 1), luaL_checkinteger(L, 2), 1, TYPE_f32));
  Node **x = push_handle(L), **y = push_handle(L);
  fill_handle(L, x, node_coordinate(shape.width, shape.height, OP_X));
  fill_handle(L, y, node_coordinate(shape.width, shape.height, OP_Y));
  return 2;
}

static Formula check_formula(lua_State *L, int index, Type type) {
  const char *name = luaL_checkstring(L, index);
  Formula formula = 0;
  while (formula < FORMULA_COUNT && !same_text(formulas[formula].name, name))
    formula++;
  luaL_argcheck(L, formula < FORMULA_COUNT && formulas[formula].types >> MAX(type, TYPE_u8) & 1,
                index, "no such formula for that type");
  return formula;
}

// The size that the images among these arguments share, and the channels that they repeat to.
static Shape shared_shape(lua_State *L, int first, int count) {
  Shape shared = {0};
  for (int i = first; i < first + count; i++) {
    if (lua_type(L, i) == LUA_TNUMBER)
      continue;
    Shape shape = check_image(L, i)->shape;
    if (shared.width && (shape.width != shared.width || shape.height != shared.height))
      check(L, fail("the images must have one size, got %dx%d and %dx%d", shared.width,
                    shared.height, shape.width, shape.height));
    if (MIN(shape.channels, shared.channels) > 1 && shape.channels != shared.channels)
      check(L, fail("the operands must have the same number of channels, or one; got %d and %d",
                    shared.channels, shape.channels));
    shape.channels = MAX(shape.channels, shared.channels);
    shared = shape;
  }
  check(L, shared.width || fail("at least one operand must be an image"));
  return shared;
}

static int formula(lua_State *L) {
  enum { FIRST = 3 };
  Type type = check_type(L, 2);
  Formula chosen = check_formula(L, 1, type);
  int count = formulas[chosen].operands;
  Shape shape = shared_shape(L, FIRST, count);
  Node **handle = push_handle(L), *operands[3] = {NULL};
  bool made = true;
  for (int i = 0; i < count && made; i++) {
    operands[i] =
        lua_type(L, FIRST + i) == LUA_TNUMBER
            ? node_constant((Shape){shape.width, shape.height, 1, type}, lua_tonumber(L, FIRST + i))
            : node_retain(check_image(L, FIRST + i));
    made = operands[i] != NULL;
  }
  *handle = made ? node_formula(chosen, type, operands) : NULL;
  for (int i = 0; i < count; i++)
    node_release(operands[i]);
  check(L, *handle);
  return 1;
}

// With nothing to do, a second handle would only keep a freed result alive.
static int same_handle(lua_State *L) {
  lua_settop(L, 1);
  return 1;
}

static int cast(lua_State *L) {
  Type type = check_type(L, 2);
  Node *image = check_image(L, 1);
  if (image->shape.type == type)
    return same_handle(L);
  Node **handle = push_handle(L);
  return fill_handle(L, handle, node_cast(image, type));
}

static int pick(lua_State *L) {
  int channel = luaL_checkint(L, 2);
  if (check_image(L, 1)->shape.channels == 1)
    return same_handle(L);
  Node **handle = push_handle(L);
  return fill_handle(L, handle, node_pick(check_image(L, 1), channel));
}

static int join(lua_State *L) {
  Node *second = check_image(L, 2), **handle = push_handle(L);
  return fill_handle(L, handle, node_join(check_image(L, 1), second));
}

static int view(lua_State *L) {
  static const char *const borders[] = {"replicate", "reflect", "wrap", NULL};
  int width = luaL_checkint(L, 4), height = luaL_checkint(L, 5);
  View view = {luaL_checkint(L, 2), luaL_checkint(L, 3), BORDER_CONSTANT, lua_tonumber(L, 6)};
  if (lua_type(L, 6) == LUA_TSTRING)
    view.border = BORDER_REPLICATE + luaL_checkoption(L, 6, NULL, borders);
  Node **handle = push_handle(L);
  return fill_handle(L, handle, node_merged_view(check_image(L, 1), width, height, view));
}

BINDINGS(graph, {"constant", constant}, {"coordinates", coordinates}, {"formula", formula},
         {"cast", cast}, {"pick", pick}, {"join", join}, {"view", view});

// What Lua needs to know of the layouts in pixel/objects.
#include "bind/bind.h"
#include "ops/objects/forest.h"

static int forest_size(lua_State *L) {
  Shape mask = check_image(L, 1)->shape;
  check(L, forest_fits(mask, false));
  Shape shape = counted_forest_shape(mask);
  lua_pushinteger(L, shape.width);
  lua_pushinteger(L, shape.height);
  return 2;
}

BINDINGS(objects, {"forest_size", forest_size});

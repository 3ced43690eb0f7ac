// What Lua needs to know of the layouts in pixel/objects.
#include "bind/bind.h"
#include "ops/objects/forest.h"
#include "pixel/objects/regions.h"

static int forest_size(lua_State *L) {
  Shape mask = check_image(L, 1)->shape;
  check(L, forest_fits(mask, false));
  Shape shape = counted_forest_shape(mask);
  lua_pushinteger(L, shape.width);
  lua_pushinteger(L, shape.height);
  return 2;
}

static int region_size(lua_State *L) {
  lua_pushinteger(L, sizeof(Region) / sizeof(u32));
  return 1;
}

static f64 mean_of(const Region *region, bool floats) {
  f64 least = extreme_of(region, EXTREME_least), greatest = extreme_of(region, EXTREME_greatest);
  if (!isfinite(least) || !isfinite(greatest))
    return least + greatest;
  const u64 *sums = region->sums;
  f64 unit = 1 << DIGIT_BITS;
  __int128 sum =
      (__int128)(i64)sums[SUM_high_digits] * (1 << DIGIT_BITS) + (i64)sums[SUM_low_digits];
  f64 mean = (f64)sum / (f64)sums[SUM_values] / unit / digit_scale(region, floats);
  return CLAMP(mean, least, greatest);
}

static const char *const FIELDS[] = {"label", "area", "x",   "y",   "width", "height",
                                     "cx",    "cy",   "min", "max", "mean"};
enum { SHAPE_FIELDS = 8 };

// The first `count` names of FIELDS are on the stack from index `names`.
static void push_record(lua_State *L, const Region *region, int names, int count, bool floats) {
  u32 left = ~region->edges[EDGE_left], top = ~region->edges[EDGE_top];
  f64 area = (f64)region->sums[SUM_area];
  f64 values[COUNT_OF(FIELDS)] = {region->label,
                                  area,
                                  left,
                                  top,
                                  region->edges[EDGE_right] - left + 1,
                                  region->edges[EDGE_bottom] - top + 1,
                                  (f64)region->sums[SUM_x] / area,
                                  (f64)region->sums[SUM_y] / area,
                                  extreme_of(region, EXTREME_least),
                                  extreme_of(region, EXTREME_greatest),
                                  mean_of(region, floats)};
  lua_createtable(L, 0, count);
  for (int i = 0; i < count; i++) {
    lua_pushvalue(L, names + i);
    lua_pushnumber(L, isnan(values[i]) ? NAN : values[i]); // Other NaNs are not safe in Lua.
    lua_rawset(L, -3);
  }
}

static int region_records(lua_State *L) {
  enum { TABLE = 1, WITH_INTENSITY, FLOATS, NAMES, PIECE_ROWS = 1 << 16 };
  Node *table = check_image(L, TABLE);
  int fields = lua_toboolean(L, WITH_INTENSITY) ? COUNT_OF(FIELDS) : SHAPE_FIELDS, count = 0;
  lua_settop(L, FLOATS);
  for (int i = 0; i < fields; i++)
    lua_pushstring(L, FIELDS[i]);
  Shape shape = table->shape;
  shape.height = MIN(shape.height, PIECE_ROWS);
  Plane piece = plane_at(lua_newuserdata(L, shape_bytes(shape)), shape);
  lua_newtable(L);
  for (int first = 0; first < table->shape.height; first += shape.height) {
    check(L, node_download_at(table, 0, first, &piece));
    for (int row = 0; row < shape.height; row++)
      if (table_row(piece, row)->label) {
        push_record(L, table_row(piece, row), NAMES, fields, lua_toboolean(L, FLOATS));
        lua_rawseti(L, -2, ++count);
      }
  }
  return 1;
}

BINDINGS(objects, {"forest_size", forest_size}, {"region_size", region_size},
         {"region_records", region_records});

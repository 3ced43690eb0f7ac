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

// As lua/gpuimg/regions.lua declares it. Tables are made several times faster there than here.
typedef struct Record {
  f64 label, area, x, y, width, height, cx, cy, min, max, mean;
} Record;

// Other NaNs are not safe in Lua.
static f64 for_lua(f64 value) { return isnan(value) ? NAN : value; }

static Record record_of(const Region *region, bool floats) {
  u32 left = ~region->edges[EDGE_left], top = ~region->edges[EDGE_top];
  f64 area = (f64)region->sums[SUM_area];
  return (Record){.label = region->label,
                  .area = area,
                  .x = left,
                  .y = top,
                  .width = region->edges[EDGE_right] - left + 1,
                  .height = region->edges[EDGE_bottom] - top + 1,
                  .cx = (f64)region->sums[SUM_x] / area,
                  .cy = (f64)region->sums[SUM_y] / area,
                  .min = for_lua(extreme_of(region, EXTREME_least)),
                  .max = for_lua(extreme_of(region, EXTREME_greatest)),
                  .mean = for_lua(mean_of(region, floats))};
}

static void call_without_collecting(lua_State *L, int arguments) {
  lua_gc(L, LUA_GCSTOP, 0);
  int failed = lua_pcall(L, arguments, 0, 0);
  lua_gc(L, LUA_GCRESTART, 0);
  if (failed)
    lua_error(L);
}

// (table, floats, visit, state): calls visit(state, records, count) for each piece of the table.
static int visit_regions(lua_State *L) {
  enum { TABLE = 1, FLOATS, VISIT, STATE, PIECE_ROWS = 1 << 12, BYTES_IN_LUA = 400 };
  Node *table = check_image(L, TABLE);
  Shape shape = table->shape;
  // The collector would mark a long list over and over as it grows. So it does its share first.
  bool pauses = shape.height > PIECE_ROWS && lua_gc(L, LUA_GCISRUNNING, 0);
  if (pauses)
    lua_gc(L, LUA_GCSTEP, shape.height / 1024 * BYTES_IN_LUA);
  shape.height = MIN(shape.height, PIECE_ROWS);
  Plane piece = plane_at(lua_newuserdata(L, shape_bytes(shape)), shape);
  Record *records = lua_newuserdata(L, sizeof *records * shape.height);
  for (int first = 0; first < table->shape.height; first += shape.height) {
    check(L, node_download_at(table, 0, first, &piece));
    int count = 0;
    for (int row = 0; row < shape.height; row++)
      if (table_row(piece, row)->label)
        records[count++] = record_of(table_row(piece, row), lua_toboolean(L, FLOATS));
    lua_pushvalue(L, VISIT);
    lua_pushvalue(L, STATE);
    lua_pushvalue(L, -3);
    lua_pushinteger(L, count);
    if (pauses)
      call_without_collecting(L, 3);
    else
      lua_call(L, 3, 0);
  }
  return 0;
}

BINDINGS(objects, {"forest_size", forest_size}, {"region_size", region_size},
         {"visit_regions", visit_regions});

// Moving samples between images and Lua values.
#include "base/error.h"
#include "bind/bind.h"
#include "pixel/type.h"
#include <string.h>

enum { MAX_LUA_BYTES = 0x7FFFFE00 };

// Memory that the collector owns, so that a raise leaks nothing.
static void *push_buffer(lua_State *L, i64 bytes) {
  check(L, bytes <= MAX_LUA_BYTES ||
               fail("%s is more than the 2 GiB that a Lua value holds; crop the image",
                    bytes_text((double)bytes).text));
  return lua_newuserdata(L, bytes);
}

// Rows with no padding.
static Plane push_plane(lua_State *L, Shape shape) {
  i64 rows = MIN(shape.height, shape_bytes(shape) / shape_pitch(shape));
  return (Plane){shape, push_buffer(L, row_bytes(shape) * rows), row_bytes(shape)};
}

static Plane push_download(lua_State *L, Node *node) {
  Plane host = push_plane(L, node->shape);
  check(L, node_download(node, &host));
  return host;
}

static int push_upload(lua_State *L, const Plane *host) {
  Node **handle = push_handle(L);
  return fill_handle(L, handle, node_upload(host));
}

static void push_pixel(lua_State *L, Shape shape, const u8 *row, int x) {
  if (shape.channels > 1)
    lua_createtable(L, shape.channels, 0);
  for (int c = 0; c < shape.channels; c++) {
    lua_pushnumber(L, sample_get(shape.type, row, (i64)x * shape.channels + c));
    if (shape.channels > 1)
      lua_rawseti(L, -2, c + 1);
  }
}

static int get(lua_State *L) {
  Node *node = check_image(L, 1);
  int x = luaL_checkint(L, 2), y = luaL_checkint(L, 3);
  int before = node->shape.type == TYPE_bit ? x % 8 : 0;
  f64 samples[MAX_CHANNELS];
  Plane host = plane_at(samples, (Shape){before + 1, 1, node->shape.channels, node->shape.type});
  check(L, node_download_at(node, x - before, y, &host));
  push_pixel(L, host.shape, host.data, before);
  return 1;
}

static int to_table(lua_State *L) {
  Plane host = push_download(L, check_image(L, 1));
  lua_createtable(L, host.shape.height, 0);
  for (int y = 0; y < host.shape.height; y++) {
    lua_createtable(L, host.shape.width, 0);
    for (int x = 0; x < host.shape.width; x++) {
      push_pixel(L, host.shape, ROW(u8, host, y), x);
      lua_rawseti(L, -2, x + 1);
    }
    lua_rawseti(L, -2, y + 1);
  }
  return 1;
}

// Pops a number.
static void take_sample(lua_State *L, Plane host, int x, int y, int channel) {
  check(L,
        lua_type(L, -1) == LUA_TNUMBER ||
            fail("the pixel at x=%d, y=%d must hold numbers, got %s", x, y, luaL_typename(L, -1)));
  sample_set(host.shape.type, ROW(u8, host, y), (i64)x * host.shape.channels + channel,
             lua_tonumber(L, -1));
  lua_pop(L, 1);
}

// Pops a number or a list.
static void take_pixel(lua_State *L, Plane host, int x, int y) {
  int channels = lua_istable(L, -1) ? (int)lua_objlen(L, -1) : 1;
  check(L, channels == host.shape.channels ||
               fail("the pixel at x=%d, y=%d has %d channels, and the first has %d", x, y, channels,
                    host.shape.channels));
  if (!lua_istable(L, -1)) {
    take_sample(L, host, x, y, 0);
    return;
  }
  for (int c = 0; c < channels; c++) {
    lua_rawgeti(L, -1, c + 1);
    take_sample(L, host, x, y, c);
  }
  lua_pop(L, 1);
}

static int from_table(lua_State *L) {
  Plane host = push_plane(L, check_shape(L, 2));
  memset(host.data, 0, host.pitch * host.shape.height);
  for (int y = 0; y < host.shape.height; y++) {
    lua_rawgeti(L, 1, y + 1);
    check(L, (lua_istable(L, -1) && (int)lua_objlen(L, -1) == host.shape.width) ||
                 fail("row y=%d must be a list of %d pixels, like the first", y, host.shape.width));
    for (int x = 0; x < host.shape.width; x++) {
      lua_rawgeti(L, -1, x + 1);
      take_pixel(L, host, x, y);
    }
    lua_pop(L, 1);
  }
  return push_upload(L, &host);
}

// Not for bits.
static int to_bytes(lua_State *L) {
  Plane host = push_download(L, check_image(L, 1));
  lua_pushlstring(L, (const char *)host.data, host.pitch * host.shape.height);
  return 1;
}

// From a string or a `const void *` cdata. Not for bits.
static int from_bytes(lua_State *L) {
  Shape shape = check_shape(L, 2);
  const void *data = lua_isstring(L, 1) ? lua_tostring(L, 1) : *(void *const *)lua_topointer(L, 1);
  return push_upload(L, &(Plane){shape, (u8 *)data, row_bytes(shape)});
}

static int cast_number(lua_State *L) {
  Type type = check_type(L, 2);
  u64 bits = sample_encode(type, luaL_checknumber(L, 1));
  lua_pushnumber(L, sample_get(type, &bits, 0));
  return 1;
}

BINDINGS(samples, {"cast_number", cast_number}, {"get", get}, {"to_table", to_table},
         {"from_table", from_table}, {"to_bytes", to_bytes}, {"from_bytes", from_bytes});

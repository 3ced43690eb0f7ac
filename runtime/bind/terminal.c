// What `show` needs to know of the terminal, and the encodings that it draws with.
#include "base/error.h"
#include "bind/bind.h"
#include "io/format.h"
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int is_interactive(lua_State *L) {
  lua_pushboolean(L, isatty(STDIN_FILENO));
  return 1;
}

// Columns, rows, and the width and height in pixels. What is not known is 0.
static int terminal_size(lua_State *L) {
  struct winsize size = {0};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  lua_pushinteger(L, size.ws_col);
  lua_pushinteger(L, size.ws_row);
  lua_pushinteger(L, size.ws_xpixel);
  lua_pushinteger(L, size.ws_ypixel);
  return 4;
}

// Of a small u8 RGB image, in memory that the collector owns.
static Plane push_picture(lua_State *L) {
  Node *node = check_image(L, 1);
  Plane host =
      plane_at(lua_newuserdata(L, shape_bytes(node->shape) + HOST_IMAGE_SLACK), node->shape);
  check(L, node_download(node, &host));
  return host;
}

// xterm's palette has a cube of 6 levels from index 16, and 24 greys from index 232.
static int palette_index(const u8 *rgb) {
  int mean = (rgb[0] + rgb[1] + rgb[2]) / 3, grey = CLAMP((mean - 3) / 10, 0, 23);
  int cube = 0, cube_error = 0, grey_error = 0;
  for (int c = 0; c < 3; c++) {
    int level = rgb[c] < 48 ? 0 : MAX((rgb[c] - 35) / 40, 1);
    cube = 6 * cube + level;
    cube_error += abs(rgb[c] - (level ? 55 + 40 * level : 0));
    grey_error += abs(rgb[c] - (8 + 10 * grey));
  }
  return grey_error < cube_error ? 232 + grey : 16 + cube;
}

enum { FOREGROUND = 38, BACKGROUND = 48 };

static void add_colour(lua_State *L, luaL_Buffer *text, int layer, const u8 *rgb,
                       bool true_colour) {
  if (true_colour)
    lua_pushfstring(L, "\33[%d;2;%d;%d;%dm", layer, rgb[0], rgb[1], rgb[2]);
  else
    lua_pushfstring(L, "\33[%d;5;%dm", layer, palette_index(rgb));
  luaL_addvalue(text);
}

// (picture, true colour): a character for each pixel and the one below it.
static int half_blocks(lua_State *L) {
  bool true_colour = lua_toboolean(L, 2);
  Plane host = push_picture(L);
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  for (int y = 0; y < host.shape.height; y += 2) {
    for (i64 i = 0; i < row_samples(host.shape); i += 3) {
      add_colour(L, &text, FOREGROUND, ROW(u8, host, y) + i, true_colour);
      if (y + 1 < host.shape.height)
        add_colour(L, &text, BACKGROUND, ROW(u8, host, y + 1) + i, true_colour);
      luaL_addstring(&text, "\u2580");
    }
    luaL_addstring(&text, "\33[0m\n");
  }
  luaL_pushresult(&text);
  return 1;
}

static void push_base64(lua_State *L, const u8 *data, size_t size) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  for (size_t i = 0; i < size; i += 3) {
    u32 group = 0;
    for (size_t j = 0; j < 3; j++)
      group = group << 8 | (i + j < size ? data[i + j] : 0);
    for (size_t j = 0; j < 4; j++)
      luaL_addchar(&text, i + j <= size ? digits[group >> (18 - 6 * j) & 63] : '=');
  }
  luaL_pushresult(&text);
}

// (picture): a PNG file in base 64.
static int png_text(lua_State *L) {
  Plane host = push_picture(L);
  size_t room = 2 * shape_bytes(host.shape) + BUFSIZ;
  u8 *png = lua_newuserdata(L, room);
  FILE *file = fmemopen(png, room, "wb");
  check(L, file || fail("out of memory on the host"));
  bool written = png_format.write(file, &(Writing){host, &(SaveOptions){0}, ".png"});
  size_t size = ftell(file);
  fclose(file);
  check(L, written);
  push_base64(L, png, size);
  return 1;
}

BINDINGS(terminal, {"is_interactive", is_interactive}, {"terminal_size", terminal_size},
         {"half_blocks", half_blocks}, {"png_text", png_text});

// The REPL's line editor: libedit, opened on first use so that scripts do not wait for it.
#include "base/dynamic.h"
#include "bind/bind.h"
#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>

enum { HISTORY_ENTRIES = 1000 };
enum { PROMPT = 1, COMPLETE }; // The arguments of read_line.

#define EDIT_FUNCTIONS(X)                                                                          \
  X(el_gets)                                                                                       \
  X(el_init)                                                                                       \
  X(el_insertstr)                                                                                  \
  X(el_line)                                                                                       \
  X(el_resize)                                                                                     \
  X(el_set)                                                                                        \
  X(el_source)                                                                                     \
  X(history)                                                                                       \
  X(history_end)                                                                                   \
  X(history_init)

static struct { EDIT_FUNCTIONS(FUNCTION_POINTER) } edit;

static EditLine *editor;
static History *entries;
static lua_State *reader; // Inside read_line.

static bool open_library(void) {
  void *library = dlopen("libedit.so.2", RTLD_LAZY);
  library = library ? library : dlopen("libedit.so.0", RTLD_LAZY); // Its name outside Debian.
  if (!library)
    return fail("the REPL needs libedit (%s)", dlerror());
#define AND_FIND(name) &&FIND_FUNCTION(library, edit, name)
  return true EDIT_FUNCTIONS(AND_FIND);
}

static const char *prompt(__attribute__((unused)) EditLine *unused) {
  return lua_tostring(reader, PROMPT);
}

static unsigned char complete(__attribute__((unused)) EditLine *unused,
                              __attribute__((unused)) int key) {
  const LineInfo *line = edit.el_line(editor);
  lua_settop(reader, COMPLETE);
  lua_pushvalue(reader, COMPLETE);
  lua_pushlstring(reader, line->buffer, line->cursor - line->buffer);
  if (lua_pcall(reader, 1, 2, 0) != 0)
    return CC_ERROR;
  const char *insertion = lua_tostring(reader, -2), *listing = lua_tostring(reader, -1);
  if (listing) {
    printf("\n%s\n", listing);
    return CC_REDISPLAY;
  }
  return insertion && edit.el_insertstr(editor, insertion) == 0 ? CC_REFRESH : CC_ERROR;
}

static History *load_history(const char *path) {
  History *loaded = edit.history_init();
  HistEvent event;
  if (loaded) {
    edit.history(loaded, &event, H_SETSIZE, HISTORY_ENTRIES);
    edit.history(loaded, &event, H_SETUNIQUE, 1);
    edit.history(loaded, &event, H_LOAD, path);
  }
  return loaded;
}

// (history file)
static int open_editor(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  check(L, open_library());
  // In the C locale libedit would drop what is not ASCII.
  if (!setlocale(LC_CTYPE, "") || MB_CUR_MAX == 1)
    setlocale(LC_CTYPE, "C.UTF-8");
  entries = load_history(path);
  editor = edit.el_init("gpuimg", stdin, stdout, stderr);
  check(L, (entries && editor) || fail("cannot start the line editor"));
  edit.el_set(editor, EL_EDITOR, "emacs");
  edit.el_set(editor, EL_SIGNAL, 1);
  edit.el_set(editor, EL_PROMPT, prompt);
  edit.el_set(editor, EL_HIST, edit.history, entries);
  edit.el_set(editor, EL_ADDFN, "complete", "Complete a name or a path", complete);
  static const char *const keys[][2] = {
      {"^I", "complete"},           {"^R", "em-inc-search-prev"}, {"^W", "ed-delete-prev-word"},
      {"\\e[1~", "ed-move-to-beg"}, {"\\e[4~", "ed-move-to-end"}, {"\\e[3~", "ed-delete-next-char"},
      {"\\e[1;5C", "em-next-word"}, {"\\e[1;5D", "ed-prev-word"}};
  for (int i = 0; i < COUNT_OF(keys); i++)
    edit.el_set(editor, EL_BIND, keys[i][0], keys[i][1], NULL);
  edit.el_source(editor, NULL);
  return 0;
}

// Returns the line; false after Ctrl-C; nothing at the end of the input.
static int read_line(lua_State *L) {
  luaL_checkstring(L, PROMPT);
  reader = L;
  fflush(stdout);
  edit.el_resize(editor); // The window may have changed while a statement ran.
  int length;
  const char *line = edit.el_gets(editor, &length);
  if (line)
    lua_pushlstring(L, line, length - (line[length - 1] == '\n'));
  else if (length < 0 && errno == EINTR)
    lua_pushboolean(L, false);
  else
    return 0;
  return 1;
}

// (history file, entry). The file is read again, as other REPLs add to it too.
static int remember(lua_State *L) {
  const char *path = luaL_checkstring(L, 1), *text = luaL_checkstring(L, 2);
  HistEvent event;
  edit.history(entries, &event, H_ENTER, text);
  History *saved = load_history(path);
  if (saved) {
    edit.history(saved, &event, H_ENTER, text);
    edit.history(saved, &event, H_SAVE, path);
    edit.history_end(saved);
  }
  return 0;
}

BINDINGS(editor, {"open_editor", open_editor}, {"read_line", read_line}, {"remember", remember});

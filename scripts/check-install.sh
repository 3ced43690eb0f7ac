#!/bin/sh
# Installs the last commit in three ways, deletes the sources, and uses what was installed.
set -eu
cd "$(dirname "$0")/.."
repository=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
unset LUA_PATH LUA_CPATH GPUIMG

# (prefix, folder of the shared files)
try_installed() (
  mkdir "$work/user"
  cd "$work/user"
  "$1/bin/gpuimg" "$2/gpuimg/scripts/demo.lua" out >/dev/null
  ls out/*.png >/dev/null
  echo 'help("erode")' | "$1/bin/gpuimg" | grep -q 'Example'
  grep -q '^function Image:erode(' "$2/gpuimg/definitions/gpuimg.lua"
  grep -q '^\.TH GPUIMG' "$2/man/man1/gpuimg.1"

  mkdir spec
  cat >spec/user_spec.lua <<'END'
require "gpuimg.assert"
local gi = require "gpuimg"
it("erodes", function()
  assert.same_image(gi.from_table { { 1, 1, 5 } }, gi.from_table { { 1, 5, 5 } }:erode(3))
end)
END
  "$1/bin/gpuimg" --busted | grep -q '^1 success / 0 failures / 0 errors'
  LUA_CPATH="$1/lib/lua/5.1/?.so;;" busted --lua=luajit | grep -q '^1 success / 0 failures / 0 errors'
  rm -r "$work/user"
)

# Only the rock is built with optimisation, which takes most of a build's time.
quick_make() { make -s CFLAGS=-O0 "$@" >/dev/null; }

echo "From the tarball"
quick_make dist BUILD="$work/dist"
tar -xzf "$work"/dist/gpuimg-*.tar.gz -C "$work"
quick_make -C "$work"/gpuimg-* install DESTDIR="$work/staged" PREFIX=/opt/gpuimg
rm -r "$work"/gpuimg-*
try_installed "$work/staged/opt/gpuimg" "$work/staged/opt/gpuimg/share"
quick_make uninstall DESTDIR="$work/staged" PREFIX=/opt/gpuimg
[ -z "$(find "$work/staged" -type f)" ]

echo "From a clone"
git -c advice.detachedHead=false clone -q "file://$repository" "$work/clone"
quick_make -C "$work/clone" install PREFIX="$work/my programs"
mv "$work/clone" "$work/rock"
rm -r "$work/rock/build"
try_installed "$work/my programs" "$work/my programs/share"

echo "Through LuaRocks"
(cd "$work/rock" && luarocks --lua-version 5.1 --tree "$work/rocks" make >/dev/null)
rm -rf "$work/rock"
try_installed "$work/rocks" "$(luarocks --lua-version 5.1 --tree "$work/rocks" show --rock-dir gpuimg)/share"
echo "All three installs work."

#!/bin/sh
# Installs those of the packages in packages.txt, and of any given as arguments, that are missing.
set -eu
wanted="$(sed 's/#.*//' "$(dirname "$0")/packages.txt") $*"

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu, so nothing is installed. gpuimg needs what these packages hold there:" $wanted
  exit 0
fi

missing=
for package in $wanted; do
  dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing the missing packages:$missing"
as_root=
if [ "$(id -u)" != 0 ] && ! as_root=$(command -v sudo); then
  echo "That takes root, and there is no sudo. As root, run: apt-get update && apt-get install$missing" >&2
  exit 1
fi
# One stale source fails the update, though the others may hold all that is needed.
$as_root apt-get -qq update || true
$as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing >/dev/null

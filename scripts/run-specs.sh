#!/bin/sh
# Runs spec files side by side, a process each, and sums up. It needs only the program and busted.
#
#   scripts/run-specs.sh [FILE...]   from the top folder; every spec by default
#   GPUIMG   the program (build/gpuimg)
#   JOBS     files at once (one for each core)
#   UNDER    a command to run them under, such as "compute-sanitizer --error-exitcode 1"
#   BUSTED   more arguments for busted, such as "--filter=erode"
set -eu
export GPUIMG="${GPUIMG:-build/gpuimg}"

if [ "${1:-}" = --one ]; then
  log=$(mktemp "$2/XXXXXX") started=$(date +%s) status=0
  ${UNDER:-} "$GPUIMG" --busted --output=plainTerminal ${BUSTED:-} "$3" >"$log" 2>&1 </dev/null || status=$?
  # A process that dies, or whose checker objects, fails even if no spec did.
  counts=$(awk -v status="$status" '
    /^[0-9]+ success.* pending/ { passed = $1; failed = $4 + $7; skipped = $10; ended = 1 }
    END { print passed + 0, (failed ? failed : status || !ended), skipped + 0 }' "$log")
  echo "$counts" >>"$2/counts"
  set -- "$3" $counts
  line="$1: $2 passed, $3 failed, $4 skipped, $(($(date +%s) - started)) s"
  if [ "$3" = 0 ]; then echo "$line"; else printf '%s\n%s (exit status %s)\n' "$(cat "$log")" "$line" "$status"; fi
  exit 0
fi

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
trap 'exit 130' INT TERM
[ $# -gt 0 ] || set -- $(find spec -name '*_spec.lua' | sort)
printf '%s\0' "$@" | xargs -0 -n 1 -P "${JOBS:-$(nproc)}" "$0" --one "$logs"
awk '{ passed += $1; failed += $2; skipped += $3 }
  END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped; exit failed > 0 }' "$logs/counts"

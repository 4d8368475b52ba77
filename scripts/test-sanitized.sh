#!/usr/bin/env bash
# Runs the end-to-end tests with tacit's own programs under a sanitizer.
#   test-sanitized.sh address|thread [NAME...]    (default: every script in tests/e2e)
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh
scripts/build-sanitized.sh "${1:-}" tacit
built=$PWD/build-$1
# The plugin cannot be sanitized, since Clang is not. So the rest comes from the ordinary build.
mixed=$built/mixed
rm -rf "$mixed" && mkdir "$mixed"
cp -a build/{bin,lib,share,cmake_install.cmake,CPackConfig.cmake} "$mixed"
cp "$built/bin/tacit" "$mixed/bin"
if [ "$1" = address ]; then
  ninja -C "$built" bin/tacit-cc bin/tacit-c++
  cp "$built"/bin/tacit-c* "$mixed/bin"
fi

# A test may expect tacit to fail, so a finding is told by its log. Subject programs, which may hold
# deliberate faults, log under their own names.
mkdir "$mixed/logs"
options=log_path=$mixed/logs/log:log_exe_name=1
export ASAN_OPTIONS=$options UBSAN_OPTIONS=$options:print_stacktrace=1 TSAN_OPTIONS=$options

names=("${@:2}")
[ $# -gt 1 ] || mapfile -t names < <(basename -s .sh tests/e2e/*.sh)
status=0
for name in "${names[@]}"; do
  if [ "$1:$name" = thread:disk_trouble ]; then
    echo "skipped: $name, since TSan cannot start under its limit on file sizes"
  elif bash "tests/e2e/$name.sh" "$mixed/bin" > "$mixed/$name.txt" 2>&1; then
    echo "passed: $name"
  else
    echo "FAILED: $name (see $mixed/$name.txt)"
    status=1
  fi
done
if [ "$1" = thread ]; then
  bash tests/runtime_races.sh "$mixed/bin" || status=1
fi
for log in "$mixed"/logs/log.tacit*; do
  [ ! -e "$log" ] || { cat "$log" && status=1; }
done
exit "$status"

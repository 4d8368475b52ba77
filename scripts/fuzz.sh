#!/usr/bin/env bash
# Fuzzes the parsers, with all of tacit under ASan and UBSan.
#   fuzz.sh [SECONDS] [NAME...]    for each target in tests/fuzz (default: 900, and all of them)
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build-sanitized.sh address fuzzers
names=("${@:2}")
[ $# -gt 1 ] || mapfile -t names < <(ls tests/fuzz/seeds)
for name in "${names[@]}"; do
  # Each forked job starts anew, which empties the cache of schemas.
  CORPUS=build-address/corpus/$name bash tests/fuzz/run.sh build-address/tests/fuzz "$name" \
    -fork=1 -ignore_timeouts=0 -ignore_ooms=0 -max_total_time="${1:-900}"
done

#!/usr/bin/env bash
# Builds some targets into build-address (ASan and UBSan) or build-thread (TSan).
#   build-sanitized.sh address|thread TARGET...
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  address) flags='-fsanitize=address,undefined,fuzzer-no-link -D_GLIBCXX_ASSERTIONS' ;;
  thread) flags=-fsanitize=thread ;;
  *) echo "usage: build-sanitized.sh address|thread TARGET..." >&2 && exit 2 ;;
esac
scripts/install-deps.sh build test
cmake -S . -B "build-$1" -G Ninja --log-level=WARNING -DTACIT_TESTS=ON -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only -fno-sanitize-recover=all $flags"
cmake --build "build-$1" --target "${@:2}"

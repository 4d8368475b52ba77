#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-deps.sh build test
scripts/build.sh -DTACIT_TESTS=ON -DTACIT_ASSERTIONS=ON "$@"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure

#!/usr/bin/env bash
# Installs what is missing and builds into build/. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-deps.sh build
cmake -S . -B build -G Ninja --log-level=WARNING "$@"
cmake --build build

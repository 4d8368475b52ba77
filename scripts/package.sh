#!/usr/bin/env bash
# Builds tacit, and makes a Debian package of it in build/.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-deps.sh package
scripts/build.sh
cpack --config build/CPackConfig.cmake

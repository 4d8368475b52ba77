#!/usr/bin/env bash
# Builds tacit and installs it.
#   install.sh [PREFIX]    (default: /usr/local)
set -euo pipefail
prefix=$(realpath -m "${1:-/usr/local}")
cd "$(dirname "$0")/.."

scripts/build.sh
as_owner=()
mkdir -p "$prefix" 2> /dev/null && [ -w "$prefix" ] || as_owner=(sudo)
"${as_owner[@]}" cmake --install build --prefix "$prefix" > /dev/null
echo "Installed tacit in $prefix/bin"

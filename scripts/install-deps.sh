#!/usr/bin/env bash
# Installs the Debian 12 packages that are missing.
#   install-deps.sh [build] [package] [test] [lint] [benchmark]    (default: build)
set -euo pipefail

build=(ca-certificates ccache clang-19 cmake g++ git libboost-json1.81-dev libboost1.81-dev
  libclang-19-dev libclang-cpp19-dev libclang-rt-19-dev libcli11-dev libfmt-dev libgit2-dev
  libhwy-dev liblinear-dev libmimalloc-dev libxxhash-dev libz3-dev libzstd-dev llvm-19-dev
  ninja-build pkgconf zlib1g-dev)
package=(dpkg-dev file)
test=("${package[@]}" autoconf automake catch2 chromium chromium-driver curl doctest-dev firefox-esr
  frama-c-base googletest jq libgtest-dev libstb-dev libtool lld-19 make meson nlohmann-json3-dev
  parallel mandoc patch procps python3 python3-selenium)
lint=(clang-format-19 clang-tidy-19 eslint flake8 git mypy node-typescript shellcheck)
benchmark=(googletest libstb-dev llvm-19 python3 time)

wanted=()
for group in "${@:-build}"; do
  case $group in
    build) wanted+=("${build[@]}") ;;
    package) wanted+=("${package[@]}") ;;
    test) wanted+=("${test[@]}") ;;
    benchmark) wanted+=("${benchmark[@]}") ;;
    lint) wanted+=("${lint[@]}") ;;
    *) echo "install-deps.sh: unknown group '$group'" >&2 && exit 2 ;;
  esac
done

missing=()
for name in "${wanted[@]}"; do
  status=$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null || true)
  [ "$status" = installed ] || missing+=("$name")
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}"

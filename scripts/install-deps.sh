#!/usr/bin/env bash
# Installs the Debian packages that are missing.
#   install-deps.sh [build] [cross] [clang-22] [package] [test] [lint] [benchmark]    (default: build)
set -euo pipefail

build=('bubblewrap (>= 0.11)' ca-certificates ccache clang-19 'cmake (>= 3.25)' 'g++ (>= 4:12)' git
  'libboost-json-dev (>= 1.81) | libboost-json1.81-dev' 'libboost-dev (>= 1.81) | libboost1.81-dev'
  libclang-19-dev libclang-cpp19-dev libclang-rt-19-dev 'libcli11-dev (>= 2.1)' 'libfmt-dev (>= 9)'
  'libgit2-dev (>= 1.5)' 'libhwy-dev (>= 1.0)' liblinear-dev 'libmimalloc-dev (>= 2.0)'
  'libxxhash-dev (>= 0.8)' 'libz3-dev (>= 4.8.12)' 'libzstd-dev (>= 1.5)' llvm-19-dev ninja-build
  pkgconf zlib1g-dev)
cross=(g++-aarch64-linux-gnu qemu-user)
clang_22=(clang-22 libclang-22-dev libclang-rt-22-dev lld-22 llvm-22-dev)
package=(dpkg-dev file)
# Debian 13 has no Frama-C.
test=("${cross[@]}" "${package[@]}" autoconf automake catch2 chromium chromium-driver curl
  doctest-dev firefox-esr 'frama-c-base | base-files (>= 13)' googletest jq libc++-19-dev libc++abi-19-dev libgtest-dev
  libstb-dev libtool lld-19 make meson nlohmann-json3-dev parallel mandoc patch procps python3
  python3-selenium strace)
lint=(clang-format-19 clang-tidy-22 eslint flake8 git jq mypy node-typescript python3-numpy
  shellcheck shfmt)
benchmark=(googletest libstb-dev llvm-19 python3 python3-numpy time)

wanted=()
for group in "${@:-build}"; do
  case $group in
    build) wanted+=("${build[@]}") ;;
    cross) wanted+=("${cross[@]}") ;;
    clang-22) wanted+=("${clang_22[@]}") ;;
    package) wanted+=("${package[@]}") ;;
    test) wanted+=("${test[@]}") ;;
    benchmark) wanted+=("${benchmark[@]}") ;;
    lint) wanted+=("${lint[@]}") ;;
    *) echo "install-deps.sh: unknown group '$group'" >&2 && exit 2 ;;
  esac
done

if ! command -v apt-get > /dev/null; then
  printf '%s\n' 'There is no apt-get here. Install what Debian calls:' "${wanted[@]}" >&2
  exit 0
fi
satisfy=(apt-get satisfy -qq --no-install-recommends "${wanted[@]}")
if plan=$("${satisfy[@]}" --simulate 2> /dev/null) && ! grep -q '^Inst ' <<< "$plan"; then
  exit 0
fi

as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
echo "Installing the packages for: ${*:-build}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${satisfy[@]}" -y

#!/usr/bin/env bash
# Under ccache, an unchanged file is a hit and a change of configuration is not.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

export CCACHE_DIR=$work/cache
echo 'int f(int x) { return x; } int main(int argc, char **argv) { return f(0); }' > a.c
touch -d '1 hour ago' a.c
build() {
  ccache tacit-cc -O2 -MD -c a.c
  tacit-cc a.o -o a
  tacit run --fresh -- ./a
  tacit infer --all
}
build
build
contains "$spec" 'function f('
ccache --print-stats | grep -E '_cache_hit\s+1$'
echo 'exclude-function = f' > tacit.conf
build
lacks "$spec" 'function f('
rm tacit.conf
build
contains "$spec" 'function f('

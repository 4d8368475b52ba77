#!/usr/bin/env bash
# CMake with a precompiled header and response files, Meson, autotools and make.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

mkdir src
cat > src/twice.h <<'EOF'
static inline int twice(int x) { return 2 * x; }
EOF
cat > src/main.c <<'EOF'
#include "twice.h"
#include <stdlib.h>
int main(int argc, char **argv) { return twice(atoi(argv[1])) < 0; }
EOF
sed -i '1i #pragma once' src/twice.h
works() {
  learn 30 "$1"
  states twice 'return == 2 * x'
}

cat > src/CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.20)
project(subject C CXX)
add_executable(main main.c)
target_compile_options(main PRIVATE -Wall -Werror)
target_precompile_headers(main PRIVATE twice.h)
EOF
echo '# nothing yet' > src/tacit.conf
CC=tacit-cc CXX=tacit-c++ cmake -S src -B by-cmake -G Ninja -DCMAKE_NINJA_FORCE_RESPONSE_FILE=1 -DCMAKE_EXPORT_COMPILE_COMMANDS=1
ninja -C by-cmake
works by-cmake/main
exits 0 tacit points -p by-cmake
contains out 'src/twice.h:2: twice(int x)'
exits 0 ninja -C by-cmake
contains out 'no work to do'
echo 'exclude-function = twice' > src/tacit.conf
ninja -C by-cmake
tacit run --fresh -- by-cmake/main 1
tacit infer --all
lacks "$spec" twice
rm src/tacit.conf

echo "project('subject', 'c')
executable('main', 'main.c')" > src/meson.build
CC=tacit-cc meson setup by-meson src
ninja -C by-meson
works by-meson/main

printf '%s\n' 'AC_INIT([subject], [1])' 'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC 'AC_CHECK_FUNCS([strdup no_such])' \
  'AC_CONFIG_FILES([Makefile])' AC_OUTPUT > src/configure.ac
printf '%s\n' 'bin_PROGRAMS = main' 'main_SOURCES = main.c' > src/Makefile.am
(cd src && autoreconf -i && ./configure CC=tacit-cc > ../out && make)
contains out 'strdup... yes'
contains out 'no_such... no'
works src/main

cp src/main.c src/twice.h .
make CC=tacit-cc main
works ./main

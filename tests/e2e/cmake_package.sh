#!/usr/bin/env bash
# tacit_instrument works on each kind of target, whatever the project's compiler and generator.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_installed
mkdir project
cd project
cat > CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.20)
project(kinds C)
find_package(Tacit 0.1 REQUIRED)
add_compile_options(-Werror $<$<C_COMPILER_ID:GNU>:-Wlogical-op>)
add_library(one STATIC one.c)
add_library(two SHARED two.c)
add_library(three OBJECT three.c)
add_library(kinds::one ALIAS one)
add_executable(main main.c $<TARGET_OBJECTS:three>)
target_link_libraries(main one two Tacit::headers)
install(TARGETS one EXPORT kinds)
install(EXPORT kinds DESTINATION lib)
tacit_instrument(kinds::one two three ${more} SETTINGS ${settings})
enable_testing()
tacit_add_tests(NAME kinds SPEC "a b.tacit" COMMAND main 4 STRICT LEARN_OPTIONS --all)
EOF
for name in one two three; do echo "int $name(const int *a) { return a[1]; }" > "$name.c"; done
cat > main.c <<'EOF'
#include <stdlib.h>
#include <tacit.h>
int one(const int *), two(const int *), three(const int *);
int main(int argc, char **argv) {
  int *a = calloc(atoi(argv[1]), sizeof *a);
  return one(a) + two(a) + three(a);
}
EOF
spec='a b.tacit'
for choice in 'gcc:Unix Makefiles' clang-19:Ninja tacit-cc:Ninja; do
  rm -rf build "$spec"
  exits 0 env CC="${choice%:*}" cmake -B build -G "${choice#*:}"
  exits 0 cmake --build build
  exits 8 ctest --test-dir build
  exits 0 ctest --test-dir build -C Learn
  contains out '0 tests failed out of 2'
  [ "$(grep -c 'requires .*size(a) == 4' "$spec")" = 3 ]
  [ "$choice" = tacit-cc:Ninja ] || lacks "$spec" 'function main'

  exits 0 cmake -B build -Dsettings=exclude-function=two
  exits 0 cmake --build build --target kinds.learn
  lacks "$spec" 'function two'
  exits 0 ctest --test-dir build
  contains out '0 tests failed out of 1'
done

# Flags that mean something else to GCC, with the executable named or not.
for more in '' main; do
  for flags in -fsanitize=address,undefined '-O2 -flto=auto' --coverage; do
    rm -rf build "$spec"
    exits 0 env CC=gcc CFLAGS="$flags" cmake -B build -G Ninja -Dmore="$more"
    exits 0 cmake --build build --target kinds.learn
    [ "$(grep -c 'requires .*size(a) == 4' "$spec")" = 3 ] || fail "with $flags: $(cat out)"
  done
done

printf 'tacit 1\nfunction two\n  requires size(a) == 4\n' > checks.tacit
rm -rf build
exits 0 env CC=gcc cmake -B build -G Ninja -Dsettings=enforce=checks.tacit
exits 0 cmake --build build
exits 0 build/main 4
exits 134 build/main 5

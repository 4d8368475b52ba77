#!/usr/bin/env bash
# tacit_project instruments every target but the tests, and learns, checks and compares all of CTest.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_installed
use_git
enter_new_repository project
mkdir lib tests
cat > CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(whole C)
find_package(Tacit REQUIRED)
tacit_project(SPEC whole.tacit STRICT LEARN_OPTIONS --all)
enable_testing()
add_subdirectory(lib)
add_subdirectory(tests)
END
printf 'add_library(half half.c)\nadd_library(headers INTERFACE)\nadd_custom_target(nothing)\n' > lib/CMakeLists.txt
echo 'int half(int x) { return x / 2; }' > lib/half.c
cat > tests/CMakeLists.txt <<'END'
add_executable(driver driver.c)
target_link_libraries(driver half)
foreach(n 4 10 18)
  add_test(NAME half${n} COMMAND driver ${n})
endforeach()
END
echo 'int half(int), atoi(const char *); int main(int c, char **v) { return half(atoi(v[1])) < 0; }' > tests/driver.c
printf 'out\nbuild\n*.profile\n' > .gitignore
exits 0 env CC=gcc cmake -B build -G Ninja
exits 0 cmake --build build --target tacit.learn
contains out 'from 3 runs'
contains whole.tacit 'function half'
lacks whole.tacit 'function main'
commit_all base
exits 0 cmake --build build --target tacit.check

sed -i 's|x / 2|x / 2 + 7|' lib/half.c
exits 1 cmake --build build --target tacit.check
contains out 'violated on exit from half'
exits 1 cmake --build build --target tacit.compare
contains out 'lib/half.c:1: half got the same inputs and gave another result'

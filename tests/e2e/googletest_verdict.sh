#!/usr/bin/env bash
# Under check, the case that breaks a line is the one that GoogleTest reports as failed.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.cc <<'EOF'
#include <gtest/gtest.h>
#include <thread>
struct Lock { int depth = 0; void take() { ++depth; } void give() { --depth; } };
int half(int x) { return x == 7 ? 100 : x / 2; }
TEST(Half, Before) { half(2); }
TEST(Half, Breaks) { half(7); }
TEST(Half, Empty) {}
TEST(Half, BreaksInAThread) { std::thread(half, 7).join(); }
TEST(Half, BreaksInAChild) { if (fork() == 0) _exit(half(7)); wait(nullptr); }
TEST(Lock, BreaksTheOrder) { Lock().take(); }
TEST(Lock, After) { Lock lock; lock.take(); lock.give(); half(4); }
EOF
tacit-c++ -include tacit_gtest.h a.cc -lgtest -lgtest_main -o a
cat > "$spec" <<'EOF'
tacit 1
type Lock
  order followed_by(take, give)
function half
  ensures return <= x
EOF
exits 0 ./a
exits 0 tacit run -- ./a
exits 1 tacit check "$spec" -- ./a --gtest_output=json:results.json
contains out 'a.cc:6: Failure'
contains out '[  FAILED  ] Half.Breaks ('
[ "$(jq -c '[.testsuites[].testsuite[] | select(.failures).name]' results.json)" = \
  '["Breaks","BreaksInAThread","BreaksInAChild","BreaksTheOrder"]' ]
contains results.json 'a.cc:4: violated on exit from half: return <= x'
exits 0 tacit check "$spec" -- ./a --gtest_filter='-*Breaks*'

cat > CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.20)
project(precompiled CXX)
find_package(GTest REQUIRED)
find_package(Tacit REQUIRED)
add_executable(tests a.cc)
target_link_libraries(tests GTest::gtest_main)
target_compile_options(tests PRIVATE -Werror)
target_precompile_headers(tests PRIVATE <gtest/gtest.h>)
tacit_instrument(tests GTEST)
EOF
exits 0 cmake -B build -G Ninja
exits 0 cmake --build build
exits 1 tacit check "$spec" -- build/tests
contains out ' 4 FAILED TESTS'

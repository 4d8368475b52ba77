#!/usr/bin/env bash
# GoogleTest's samples, with a static library and threads: each case is a run, and death tests work.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

samples=/usr/src/googletest/googletest/samples
cat > death.cc <<'EOF'
#include <tacit_gtest.h>
#include <cstdlib>
int positive(int x) { if (x <= 0) std::abort(); return x; }
TEST(PositiveDeathTest, Forked) { EXPECT_DEATH(positive(0), ""); }
TEST(PositiveDeathTest, Executed) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(positive(-1), "");
}
EOF
cat > CMakeLists.txt <<EOF
cmake_minimum_required(VERSION 3.20)
project(samples CXX)
find_package(GTest REQUIRED)
add_library(code STATIC $samples/sample1.cc $samples/sample2.cc $samples/sample4.cc)
file(GLOB cases $samples/sample[1-4]_unittest.cc)
add_executable(tests death.cc \${cases})
target_link_libraries(tests code GTest::gtest_main pthread)
EOF
CXX=tacit-c++ cmake -B build -G Ninja
ninja -C build
exits 0 tacit run -- build/tests
contains out '[  PASSED  ] 16 tests.'
tacit infer
exits 0 tacit check --strict --format json "$spec"
jq -e '[.runs[].test] | index("FactorialTest.Positive") and index("PositiveDeathTest.Forked")' out
held Factorial 'return >= 1'
held Counter::Increment 'counter_ == orig(counter_) + 1'
held 'Queue<int>' 'size_ == size(head_[->next_])'
held 'Queue<int>' 'last_->next_ == NULL'
lacks "$spec" _M_
exits 0 tacit check "$spec" -- build/tests

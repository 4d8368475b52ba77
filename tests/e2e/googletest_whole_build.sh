#!/usr/bin/env bash
# `-include tacit_gtest.h` is harmless in files and programs that do not use GoogleTest.
source "$(dirname "$0")/../prelude.sh"

echo 'int main(void) { return 0; }' | tee a.c > a.cc
tacit-cc -include tacit_gtest.h a.c -o a
for standard in 98 11 20; do
  tacit-c++ -std=c++$standard -Wall -Wextra -pedantic -Werror -include tacit_gtest.h a.cc -o a
  ./a
done

echo 'int twice(int x) { return 2 * x; }' > library.cc
cat > test.cc <<'EOF'
#include <gtest/gtest.h>
int twice(int x);
TEST(Twice, One) { twice(1); }
TEST(Twice, Two) { twice(2); }
EOF
tacit-c++ -include tacit_gtest.h library.cc test.cc -lgtest -lgtest_main -o a
exits 0 tacit run -- ./a
ls .tacit/traces > out
contains out Twice.One
contains out Twice.Two

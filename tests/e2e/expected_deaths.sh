#!/usr/bin/env bash
# A death that a test expects is no crash, even when another test fails. Any other death is.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.cc <<'EOF'
#include <gtest/gtest.h>
int positive(int x) { if (x <= 0) abort(); return x; }
TEST(DeathTest, Expected) { EXPECT_DEATH(positive(0), ""); }
TEST(Other, Fails) { EXPECT_EQ(positive(1), 0); }
TEST(Other, Crashes) { positive(0); }
EOF
tacit-c++ -include tacit_gtest.h a.cc -lgtest -lgtest_main -o a
printf 'tacit 1\nfunction positive\n  ensures return > 0\n' > "$spec"
for style in fast threadsafe; do
  exits 3 tacit check "$spec" -- ./a --gtest_death_test_style=$style --gtest_filter=-*Crashes
  lacks out crashed
  exits 1 tacit check "$spec" -- sh -c "./a --gtest_death_test_style=$style; exit 1"
  [ "$(grep -c 'crashed with SIGABRT' out)" = 1 ] || fail "$(cat out)"
done

#!/usr/bin/env bash
# Each test is a run in any framework, and the framework's own code is left out.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

printf 'tacit 1\nfunction half\n  requires x != 3\n' > "$spec"
echo 'int half(int x) { return x / 2; }' > half.c
# fails_only TEST PROGRAM
fails_only() {
  keep_report report tacit check --format json "$spec" -- "$2"
  [ "$(jq -c '[.runs[] | select(.verdict != "pass").test]' report)" = "[\"$1\"]" ] || fail "$(cat report)"
  jq -e '[.runs[] | select(.test != "")] | length == 2' report
}

mkdir -p unity/src
cat > unity/src/unity.c <<'END'
#include <setjmp.h>
jmp_buf abort_frame;
void UnityDefaultTestRun(void (*test)(void), const char *name, int line) { if (!setjmp(abort_frame)) test(); }
END
cat > cases.c <<'END'
#include <setjmp.h>
extern jmp_buf abort_frame;
int half(int);
void UnityDefaultTestRun(void (*)(void), const char *, int);
void test_odd(void) { half(3); }
void test_even(void) { half(4); longjmp(abort_frame, 1); }
int main(void) {
  UnityDefaultTestRun(test_even, "even numbers", 1);
  UnityDefaultTestRun(test_odd, "odd numbers", 2);
}
END
tacit-cc half.c cases.c unity/src/unity.c --tacit-run-function=UnityDefaultTestRun -o by_argument
fails_only 'odd numbers' ./by_argument
exits 0 tacit learn --all -o all.tacit -- ./by_argument
contains all.tacit 'function half'
lacks all.tacit 'function Unity'
tacit-cc -O2 half.c cases.c unity/src/unity.c --tacit-run-function='test_*' -o by_name
fails_only test_odd ./by_name

# Catch2's single header has no catch2/ folder beside it.
printf '#define CATCH_AMALGAMATED_HPP_INCLUDED\n#include <tacit_catch2.h>\n' > single.cc
tacit-c++ -M single.cc > includes
contains includes tacit_catch2.h
lacks includes /catch2/

tacit-cc -c half.c
catch=catch2/catch.hpp catch_libraries=()
if pkg-config --atleast-version 3 catch2; then
  catch=catch2/catch_test_macros.hpp catch_libraries=(-lCatch2Main -lCatch2)
fi
for framework in doctest/doctest.h:tacit_doctest.h $catch:tacit_catch2.h; do
  cat > cases.cc <<END
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#define CATCH_CONFIG_MAIN
#include <${framework%:*}>
#include <${framework#*:}>
extern "C" int half(int);
TEST_CASE("even numbers") { CHECK(half(4) == 2); }
TEST_CASE("odd numbers") { CHECK(half(3) == 1); }
END
  tacit-c++ cases.cc half.o "${catch_libraries[@]}" -o cases
  fails_only 'odd numbers' ./cases
done

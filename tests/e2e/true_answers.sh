#!/usr/bin/env bash
# What check and why say of functions and places is so.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

mkdir -p .git src
cd src
cat > a.cc <<'EOF'
int clip(int n) { return n; }
#ifndef GONE
int clip(double x, int n) { return n; }
#endif
int main() { return clip(7) - 7; }
EOF
printf 'tacit 2\nfunction clip(int n)\n  ensures return == n\n' > one.tacit
printf 'tacit 2\nfunction clip(double x, int n)\n  ensures return == n  # %s 9 runs, 9 samples\nfunction main\n  ensures return == 0\n' 0000000000 > "$spec"
sed -i "s/0000000000/$(id_of 'return == n')/" "$spec"
tacit-c++ a.cc -o a
exits 0 tacit check "$spec" -- ./a
lacks out stale
tacit-c++ -DGONE a.cc -o a
exits 0 tacit check "$spec" -- ./a
contains out 'the function may have become clip(int n)'

exits 0 tacit why one.tacit clip 'requires n > 0'
contains out 'does not follow from the spec'
refused 'no function, type or table' tacit why one.tacit clap 'requires n > 0'

printf 'tacit 2\nfunction clip\n  requires n in {1, 2}\n' > set.tacit
exits 1 tacit check --format sarif set.tacit -- ./a
contains out 'n in {{1, 2}}'
[ "$(jq -r '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri' out)" = src/a.cc ]

# A run-function within a test is part of it, and longjmp ends a test too.
cat > cases.c <<'EOF'
#include <setjmp.h>
static jmp_buf failed;
int half(int n) { return n / 2; }
static int visit_fn(int n) { return n; }
void first_fn(void) { visit_fn(1); half(3); longjmp(failed, 1); }
void second_fn(void) { volatile char larger[512] = ""; visit_fn(larger[0]); half(5); }
void third_fn(void) { half(4); }
int main(void) { if (!setjmp(failed)) first_fn(); second_fn(); third_fn(); }
EOF
printf 'tacit 2\nfunction half\n  requires n %% 2 == 0\n' > even.tacit
for level in -O0 -O2; do
  tacit-cc $level --tacit-run-function='*_fn' cases.c -o cases
  exits 1 tacit check --format json even.tacit -- ./cases
  [ "$(jq -c '[.runs[] | select(.test != "") | .test, .verdict]' out)" = '["first_fn","violation","second_fn","violation","third_fn","pass"]' ]
done

#!/usr/bin/env bash
# Traces of several builds are combined where they agree, and reported where they do not.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

mkdir old new
cat > old/a.c <<'EOF'
#include <stdlib.h>
struct cell { int value; int age; };
static int same(int x) { return x + 1; }
int grown(struct cell *c) { return c->value + c->age; }
int widened(int x) { return 2 * x; }
int main(int argc, char **argv) {
  struct cell c = {atoi(argv[1]), 1};
  for (int i = 0; i < 9; i++) same(c.value * i), grown(&c), widened(i);
}
EOF
sed 's/int age;/double age; int extra;/; s/widened(int x)/widened(long x)/; 1i // A new line.' old/a.c > new/a.c
tacit-cc old/a.c -o old/a
tacit-cc new/a.c -o new/a
seq 1 30 | tacit run -- xargs -n1 old/a
exits 0 tacit infer
lacks out disagree
seq 31 60 | tacit run -- xargs -n1 new/a
exits 0 tacit infer
contains out 'builds that disagree on 2 functions'
contains out 'grown: only some have c->extra; the type differs of c->age'
contains out 'widened: only some have widened(int x), widened(long x)'
contains out '5 of 5 functions'
[ "$(sections_of same)" = 1 ]
grep 'return == x + 1 .* 60 runs' "$spec"
exits 0 tacit check --strict "$spec"
tacit summarize -o all.summary
tacit infer all.summary -o again.tacit
cmp "$spec" again.tacit

# Another program may have the same name.
mkdir other
echo 'static int same(int x) { return -x; } void a(void) {} int main(int n) { same(n); }' > other/a.c
tacit-cc -w other/a.c -o other/a
tacit run -- other/a
exits 0 tacit infer
grep 'return == x + 1 .* 60 runs' "$spec"

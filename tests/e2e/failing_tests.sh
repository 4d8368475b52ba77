#!/usr/bin/env bash
# A crash counts although a script goes on, and tests that fail do not replace a spec.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
int triple(int n) { return 3 * n; }
TACIT_IGNORE int descend(int n) { volatile char room[4096] = {n}; return descend(n + 1) + room[0]; }
int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  triple(abs(n));
  if (n == -1) abort();
  if (n == -2) return *(volatile int *)0;
  if (n == -3) descend(0);
  return n == -4;
}
EOF
tacit-cc -w -include tacit.h a.c -o a
learn 30 ./a
cp "$spec" good
# shellcheck disable=SC2016 # the inner shell expands these
loop=(sh -c 'ulimit -s 1024; for n in $(seq 20) "$0" $(seq 21 30); do ./a "$n"; done')
for n in -1 -2 -3; do
  exits 1 tacit check "$spec" -- "${loop[@]}" $n
  contains out "./a $n: crashed with SIG"
done
exits 0 tacit check --allow-crashes "$spec" -- "${loop[@]}" -1
exits 1 tacit check --allow-crashes "$spec" -- sh -c './a -1; exit 1'
tacit run --fresh -- "${loop[@]}" -2 2> /dev/null
exits 1 tacit check "$spec"

refused 'left as it is, since ./a -2 crashed with SIGSEGV' tacit learn -- "${loop[@]}" -2
refused 'left as it is, since the command exited with 1' tacit learn -- sh -c 'seq 30 | xargs -n1 ./a; ./a -4'
cmp good "$spec"
exits 0 tacit learn --allow-crashes -- "${loop[@]}" -2
exits 0 tacit learn -o first.tacit -- ./a -4

#!/usr/bin/env bash
# On random lines and inputs, compiled-in checks and asserts break just the lines that tacit check
# does, and the prover proves nothing that a sample breaks.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > subject.c <<'EOF'
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
struct box { long count; int bits : 5; bool flag; int unset; float ratio; char name[8];
             uint64_t big[3]; double weights[2]; struct box *next; };
#ifndef TIDY
#define TIDY 0
#endif
int calls;
static long any(void) {
  static const long edges[] = {INT64_MIN, INT64_MAX, -1, INT32_MAX, 1L << 40};
  return rand() % 5 ? rand() % 5 - 1 : edges[rand() % 5];
}
static double real(void) { return rand() % 6 ? any() / 2.0 : rand() % 2 ? NAN : INFINITY; }
static void nested(struct box *b) { calls += b != NULL; }
long step(struct box *b, int *a, int n, long x, uint64_t u, double r) {
  if (b == NULL || x == 2) return x;
  long count = b->count;
  b->count = 7;
  nested(b);
  b->count = rand() % 2 ? count : any();
  if (rand() % 2) b->ratio = r, b->big[1] = u;
  if (n > 1 && rand() % 2) { int first = a[0]; a[0] = a[n - 1]; a[n - 1] = first; }
  return any();
}
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  struct box *b = malloc(sizeof *b), *gone = malloc(sizeof *b);
  free(gone);
  b->count = any(), b->bits = any(), b->flag = rand() % 2, b->ratio = real();
  if (TIDY || rand() % 2) b->unset = any();
  strcpy(b->name, (const char *[]){"", "ab", "\1b", "abba"}[rand() % 4]);
  for (int i = 0; i < 3; i++) b->big[i] = any(), b->weights[i % 2] = real();
  b->next = (struct box *[]){NULL, b, gone, (void *)64}[rand() % (TIDY ? 2 : 4)];
  int a[4], n = rand() % 5;
  for (int i = !TIDY && rand() % 8 == 0; i < 4; i++) a[i] = any();
  calls = rand() % 4;
  step(rand() % 9 ? b : NULL, a, n, any(), any(), real());
}
EOF
python3 "$root/tests/random_claims.py" "${SEED:-1}" 200 > "$spec"
tacit-cc -w subject.c -o recorded
seq 1 60 | tacit run -- xargs -n1 ./recorded
exits 1 tacit check --format json "$spec"
jq -r '.runs[] | .command[1] as $seed | .violations[] | "\($seed) \(.spec_line)"' out | sort -u > expected
[ "$(wc -l < expected)" -gt 2000 ] || fail "too few violations to compare"

for level in -O0 -O2; do
  tacit-cc -w $level -g -fverify-intermediate-code --tacit-enforce="$spec" --tacit-on-violation=continue subject.c -o enforcing
  for seed in $(seq 1 60); do
    ./enforcing "$seed" 2>&1 | sed -n "s/^  written at .*:/$seed /p"
  done | sort -u > found
  diff expected found || fail "at $level, these seeds and lines differ"
done

proved=$("$bin/../tests/prover-agrees" "$spec" .tacit/traces)
[ "$proved" -gt 300 ] || fail "only $proved proofs to compare"

# An assert cannot tell an unset value or a freed block, so this subject has none. A premise that is
# always true puts each line's number into its asserts.
python3 "$root/tests/random_claims.py" "${SEED:-1}" 600 |
  awk '/^  ensures/ { $1 = "  ensures calls != " 1000 + NR " ==>" } { print }' > "$spec"
tacit-cc -w -DTIDY subject.c -o recorded
seq 1 60 | tacit run --fresh -- xargs -n1 ./recorded
exits 1 tacit check --format json "$spec"
jq -r '.runs[] | .command[1] as $seed | .violations[] | "\($seed) \(.spec_line)"' out > expected
exits 0 tacit annotate --write "$spec" subject.c -- -DTIDY
sed -n 's/^[^:]*:\([0-9]*\): note: left out .*/\1/p' out > left-out
# A type's lines are in a function that only the user calls.
awk '$1 == "invariant" { print NR }' "$spec" >> left-out
mkdir include
cat > include/assert.h <<'END'
#include <stdio.h>
#define assert(test) ((test) || puts(#test))
END
clang-19 -w -DTIDY -Iinclude -fsanitize=undefined -fno-sanitize-recover=all subject.c -o asserting
for seed in $(seq 1 60); do
  ./asserting "$seed" | sed -n "s/^calls == 1\\([0-9]*\\).*/$seed \\1/p"
done > found
for file in expected found; do
  awk 'NR == FNR { skip[$1]; next } !(($2 + 0) in skip) { print $1, $2 + 0 }' left-out $file | sort -u > $file.said
done
[ "$(wc -l < expected.said)" -gt 1000 ] || fail "too few violations of asserts to compare"
diff expected.said found.said || fail "with asserts, these seeds and lines differ"

#!/usr/bin/env bash
# Compiled-in checks break just the lines that tacit check does, on random lines and inputs.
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
  if (rand() % 2) b->unset = any();
  strcpy(b->name, (const char *[]){"", "ab", "\1b", "abba"}[rand() % 4]);
  for (int i = 0; i < 3; i++) b->big[i] = any(), b->weights[i % 2] = real();
  b->next = (struct box *[]){NULL, b, gone, (void *)64}[rand() % 4];
  int a[4], n = rand() % 5;
  for (int i = rand() % 8 == 0; i < 4; i++) a[i] = any();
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

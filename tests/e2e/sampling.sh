#!/usr/bin/env bash
# Calls are left out only on request, and the spec then says so. A pipe gets no progress line.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

tacit-cc -O2 "$root/benchmarks/subjects/small_calls.c" -o subject
samples() { tacit show --format json "$spec" | jq '[.invariants[] | select(.function == "update").samples] | max'; }

exits 0 tacit learn -- ./subject 400000
lacks "$spec" sampled
[ "$(samples)" = 200000 ] || fail "$(samples) samples"
lacks out $'\r'

exits 0 tacit learn --sample 100 -- ./subject 400000
contains "$spec" 'sampled 100'
(($(samples) > 2500 && $(samples) < 3500)) || fail "$(samples) samples"
states update 's->count == orig(s->count) + 1'

# A type's invariants are checked at the calls that were recorded, unless one that was left out may
# be at work on the object.
cat > pair.c <<'EOF'
#include <stdlib.h>
struct Pair { int left, right; };
int peek(struct Pair *pair) { return pair->left; }
void advance(struct Pair *pair, int fault) { pair->left++; peek(pair); pair->right += !fault; }
int main(int argc, char **argv) {
  struct Pair pair = {0, 0};
  for (int i = 0; i < 50000; i++) advance(&pair, i == atoi(argv[1]));
}
EOF
tacit-cc -O2 pair.c -o pair
printf 'tacit 1\ntype Pair\n  invariant left == right\n' > "$spec"
for fault in -1:0 20:1 40000:1; do
  tacit run --fresh --sample 10 -- ./pair "${fault%:*}"
  exits "${fault#*:}" tacit check "$spec"
done

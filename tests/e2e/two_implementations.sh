#!/usr/bin/env bash
# diff compares two implementations of one interface.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > main.c <<'EOF'
#include <stdlib.h>
int ones(unsigned x);
int main(int argc, char **argv) { return ones(atoi(argv[1])) > 99; }
EOF
echo 'static int low(unsigned x) { return x & 1; } int ones(unsigned x) { int n = 0; for (; x; x >>= 1) n += low(x); return n; }' > a.c
echo 'int ones(unsigned bits) { return bits ? 1 + ones(bits & (bits - 1)) : 0; }' > b.c
echo 'int ones(unsigned x) { return __builtin_popcount(x & 15); }' > c.c
for name in a b c; do
  tacit-cc main.c "$name.c" -o "run-$name"
  seq 1 20 | tacit run -o "$name" -- xargs -n1 "./run-$name"
done
exits 0 tacit diff a b
exits 1 tacit diff a c
contains out 'ones got the same inputs and gave another result'
contains out 'return = 0, was 1'
contains out '20 pairs of runs compared: 5 differ.'

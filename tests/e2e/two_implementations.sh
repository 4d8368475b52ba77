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

# A flag that follows from noisy input is noise, even if two runs have it set equally often.
cat > flag.c <<'END'
#include <stdlib.h>
int is_due(int day, int drawn) { return day == drawn; }
int main(void) { for (int day = 0; day < 9; day++) is_due(day, atoi(getenv("DRAWN"))); }
END
tacit-cc flag.c -o flag
tacit run -o before -- sh -c 'DRAWN=2 ./flag; DRAWN=5 ./flag'
sed -i 's/day == drawn/drawn == day/' flag.c
tacit-cc flag.c -o flag
DRAWN=7 tacit run -o after -- ./flag
exits 0 tacit diff before after

#!/usr/bin/env bash
# Runs that read different bytes are no repeats, however the bytes reach them.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
#include <unistd.h>
int bonus(int points) { return points + (points > 4 ? EXTRA : 0); }
int main(void) {
  char digits[3] = "";
  read(0, digits, 2);
  bonus(atoi(digits));
}
EOF
tacit-cc -DEXTRA=0 a.c -o a
cat > suite.sh <<'EOF'
for n in $2; do echo "$n"; done > all
case $1 in
  pipe) for n in $2; do echo "$n" | ./a; done ;;
  shared) cat all | { read -r _; for _ in $2; do ./a; done; } ;;
  offset) for _ in $2; do ./a; done < all ;;
  rewritten) for n in $2; do echo "$n" > one; ./a < one; done ;;
  removed) for n in $2; do echo "$n" > "f$n"; { rm "f$n"; ./a; } < "f$n"; done ;;
esac
EOF
for way in pipe shared offset rewritten removed; do
  tacit run -o "old_$way" -- sh suite.sh $way '1 2 3 4 5 6 7'
  exits 0 tacit infer "old_$way" -o $way.tacit
  lacks $way.tacit unsteady
done

tacit run -o same -- sh suite.sh pipe '7 3 5 1 2 6 4'
exits 0 tacit diff old_pipe same
tacit-cc -DEXTRA=1 a.c -o a
tacit run -o new -- sh suite.sh pipe '7 3 5 1 2 6 4'
exits 1 tacit diff old_pipe new
contains out 'bonus got the same inputs and gave another result'

# A pipe that runs inherit, and that holds nothing, is one input.
printf '#include <unistd.h>\nint stamp(void) { return getpid(); } int main(void) { stamp(); }\n' > b.c
tacit-cc b.c -o b
true | tacit learn -- sh -c './b; ./b' > /dev/null
contains "$spec" 'unsteady   return'

#!/usr/bin/env bash
# Decisions, notes and comments outlast inference, and a refuted promise is reported.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > clamp.c <<'EOF'
#include <stdlib.h>
int clamp(int x, int limit) {
  if (x < 0) return 0;
  if (x == 5000) return limit;
  return x < limit ? x : limit;
}
int unused(void) { return 1; }
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  for (int i = 0; i < 30; i++) clamp(rand() % 200 - 50, argc > 2 ? 0 : 1 + rand() % 90);
}
EOF
tacit-cc clamp.c -o clamp
learn 60 ./clamp
contains "$spec" 'from 60 runs of clamp'
contains "$spec" 'reached 2 of 3 functions, 3 of 5 exits'
contains "$spec" 'to-test unused: no run calls it'
contains "$spec" 'to-test clamp: no run leaves by return limit'
lacks "$spec" "$work"
contains out 'The runs reached 2 of 3 functions'
contains out 'Accepted: no run crashed'

exits 0 tacit review "$spec" --accept "$(id_of 'limit > 0')" --note 'by contract, # */ </script>'
exits 0 tacit review "$spec" --reject "$(id_of 'x >= 0 ==> return == min(x, limit)')"
exits 2 tacit review "$spec" --edit "$(id_of '0 <= return && return <= limit')" 'return > 0'
contains out 'Refuted by return = 0'
exits 0 tacit review "$spec" --edit "$(id_of '0 <= return && return <= limit')" 'return > -2'
contains out 'Holds in 1,800 samples of 60 runs'
exits 2 tacit review "$spec" --accept 0123456789
sed -i '1a # About the whole file.' "$spec"
sed -i '0,/^function clamp.*/s//&\n  ensures return < 1000  # typed in/' "$spec"
exits 0 tacit infer
cp "$spec" decided.tacit
exits 0 tacit infer
cmp "$spec" decided.tacit

seq 61 90 | tacit run -- xargs -n1 ./clamp
tacit run -- ./clamp 1 zero
exits 0 tacit infer
grep -q "$spec:[0-9]*: this accepted line was kept, but run .* refutes it" out
for text in '# About the whole file.' '# by contract, # */ </script>' 'accepted   requires limit > 0' \
  'rejected   ensures x >= 0 ==> return == min(x, limit)' \
  'rejected   ensures 0 <= return && return <= limit' 'accepted   ensures return > -2' \
  '# typed in' 'ensures    return < 1000'; do
  contains "$spec" "$text"
done
lacks "$spec" '  ensures    x >= 0 ==> return == min(x, limit)'
exits 1 tacit check "$spec"
contains out 'violated on entry to clamp: limit > 0'

exits 0 tacit review "$spec" --reject "$(id_of 'limit > 0')"
exits 0 tacit check --strict "$spec"
exits 1 tacit diff --format markdown decided.tacit "$spec"
contains out '```diff'
contains out '- limit > 0'

# No slip loses what a person wrote or recorded.
sed -i '0,/^function clamp.*/s//& # on the heading/' "$spec"
exits 0 tacit review "$spec" --reject "$(id_of 'limit > 0')" --note 'and a second'
for text in '# on the heading' '# by contract' '# and a second'; do contains "$spec" "$text"; done
cp "$spec" decided.tacit
exits 2 tacit summarize -o "$spec"
exits 2 tacit review "$spec" --html "$spec"
cmp "$spec" decided.tacit
exits 2 tacit run --fresh -- ./mistyped
exits 0 tacit check "$spec"
printf 'function clapm\n  ensures return < 0\n' >> "$spec"
exits 2 tacit check "$spec"
contains out "there is no function 'clapm'; did you mean 'clamp'?"

#!/usr/bin/env bash
# New sequences of calls refute a spec's accidents, and a spec is the oracle of a search.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

echo 'tests-in = .' > tacit.conf
cat > tank.h <<'EOF'
typedef struct tank tank;
tank *tank_new(void);
void tank_free(tank *t);
int tank_fill(tank *t, int amount);
int tank_drain(tank *t, int amount);
EOF
cat > tank.c <<'EOF'
#include "tank.h"
#include <stdlib.h>
struct tank { int level, limit; };
tank *tank_new(void) { tank *t = malloc(sizeof *t); t->level = 0; t->limit = 50; return t; }
void tank_free(tank *t) { free(t); }
int tank_fill(tank *t, int amount) {
  if (amount > t->limit - t->level) return 0;
  t->level += amount;
  return 1;
}
int tank_drain(tank *t, int amount) {
  if (amount < 0 || amount > t->level) return 0;
  t->level -= amount;
  return 1;
}
EOF
cat > test.c <<'EOF'
#include "tank.h"
#include <stdio.h>
int main(void) {
  tank *t = tank_new();
  for (int amount; scanf("%d", &amount) == 1 && amount >= 0;) tank_fill(t, amount);
  tank_free(t);
}
EOF
build() { tacit-cc --tacit-fuzz -c tank.c test.c && tacit-cc --tacit-fuzz tank.o test.o -o program; }
build
# shellcheck disable=SC2016
suite=(sh -c 'for i in $(seq 0 20); do echo $i 3 | ./program; done')

# The tests never overfill it, and never drain it. Nor do they fill in less than nothing, and a call
# that does so says nothing against the precondition.
tacit learn -o "$spec" -- "${suite[@]}" > /dev/null
echo 40 40 | exits 1 tacit check --strict "$spec" -- ./program
header=$(head -n 1 "$spec")
printf '%s\n\nfunction tank_fill(tank *t, int amount)\n  requires   amount >= 0\n' "$header" > "$spec"
search_until "$thousands new sequences called 4 of 4 public functions" 0 \
  tacit fuzz --api --time SECONDS -o "$spec" -- "${suite[@]}"
lacks out 'this line was kept'
contains "$spec" 'function tank_drain'
echo 40 40 | exits 0 tacit check --strict "$spec" -- ./program

cat > contract.tacit <<EOF
$header

type tank
  invariant  level >= 0
  invariant  level <= limit

function tank_fill(tank *t, int amount)
  requires   amount >= 0
EOF
cp contract.tacit before.tacit
search_until 'tested 3 of the 3 enforced lines: none broken' 0 \
  tacit fuzz --api --time SECONDS --spec contract.tacit -- "${suite[@]}"

sed -i 's/amount > t->level)/amount > t->level + 1)/' tank.c
build
exits 1 tacit fuzz --api --time 300 --first --spec contract.tacit --keep found -- "${suite[@]}"
contains out 'violated on exit from tank_drain: level >= 0'
cmp contract.tacit before.tacit
tacit-cc -I. tank.c found/test_*.c -o shown
exits 1 tacit check contract.tacit -- ./shown

# The same with files.
sed -i 's/amount > t->limit - t->level/& \&\& amount < 70/' tank.c
build
mkdir examples
echo '7 17 7' > examples/one
exits 1 tacit fuzz --inputs examples --time 300 --first --spec contract.tacit -- ./program
contains out 'violated on exit from tank_fill: level <= limit'
contains out 'on the input "'

refused 'name examples to start from' tacit fuzz --spec contract.tacit -- ./program
refused 'the tests must pass' tacit fuzz --api --spec contract.tacit -- false
tacit-cc tank.c test.c -o program
refused 'compiled and linked with --tacit-fuzz' tacit fuzz --api --spec contract.tacit -- "${suite[@]}"

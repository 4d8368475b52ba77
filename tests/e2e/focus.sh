#!/usr/bin/env bash
# infer selects and omits points and variables, and takes premises from the user.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'END'
#include <stdlib.h>
static const int steps[] = {3, 3, 3, 3, 3, 3, 3, 8, 8, 8};
struct meter { int total, calls; };
int bill(int units, int noise) { return units + steps[units / 100] + 0 * noise; }
void count(struct meter *m, int n) { m->total += n, m->calls++; }
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  struct meter m = {0};
  for (int i = 0; i < 20; i++) count(&m, bill(rand() % 1000, 5));
}
END
tacit-cc a.c -o a
learn 40 ./a
infer() {
  rm -f "$spec"
  exits 0 tacit infer "$@"
}

infer --select-point '^bill$' --omit-variable noise
contains "$spec" 'function bill'
lacks "$spec" 'function count'
lacks "$spec" 'noise =='
lacks "$spec" to-test
exits 0 tacit check --strict "$spec"
infer --omit-point ':::entry' --omit-point bill --select-variable calls
contains "$spec" 'm->calls == orig(m->calls) + 1'
lacks "$spec" 'orig(m->total)'
lacks "$spec" requires
infer --omit-point absent
contains out "--omit-point 'absent' matches no point"
refused 'is not a regular expression' tacit infer --omit-variable '('

# The premise counts wherever it comes from, and a summary keeps it.
line='units % 1000 >= 700 ==> return == units + 8'
infer --premise 'units % 1000 >= 700'
contains "$spec" "$line"
exits 0 tacit check --strict "$spec"
printf '# tiers\nPPT_NAME bill\nunits %% 1000 >= 700\n\tDAIKON_FORMAT high\n\nPPT_NAME count\nunits > 1\n' > tiers.spinfo
infer tiers.spinfo
contains "$spec" "$line"
contains out "tiers.spinfo:7: no point of count has the variables of 'units > 1'"
exits 0 tacit summarize tiers.spinfo -o a.summary
infer a.summary
contains "$spec" "$line"
refused "give these options to 'tacit summarize'" tacit infer a.summary --omit-point bill
printf 'PPT_NAME bill\nunits >\n' > bad.spinfo
refused "bad.spinfo:2: 'units >'" tacit infer bad.spinfo
echo '# nothing' > bad.spinfo
refused 'bad.spinfo: it has no condition' tacit infer bad.spinfo
echo 'units > 1' > bad.spinfo
refused "bad.spinfo:1: a line 'PPT_NAME NAME' must come" tacit infer bad.spinfo

# A `parent` record may take a parameter for the object.
{
  printf 'decl-version 2.0\n\nppt ..push():::ENTER\nparent parent queue:::OBJECT 1\n'
  printf 'variable q->%s\nrep-type int\nparent queue:::OBJECT 1 this->%s\n' low low high high
  for i in $(seq 30); do printf '\n..push():::ENTER\nq->low\n%d\n1\nq->high\n%d\n1\n' "$i" $((i + 4)); done
} > parents.dtrace
infer --all parents.dtrace
exits 0 tacit show "$spec" --function queue
contains out 'high == low + 4'

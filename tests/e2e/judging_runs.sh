#!/usr/bin/env bash
# Runs are ranked by surprise and reduced, and labelled runs locate a fault.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > fee.c <<'EOF'
#include <stdlib.h>
int fee(int amount) { return amount / 10 - (getenv("FAULT") && amount > 900 ? 100 : 0); }
int total(int amount) { return amount + fee(amount); }
int main(int argc, char **argv) { total(atoi(argv[1])); }
EOF
tacit-cc fee.c -o fee
record() { seq "${@:2}" | tacit run -o "$1" -- xargs -n1 ./fee; }
seq 10 7 1000 | awk '{ print $1 + NR % 3 }' | tacit run -o pass -- xargs -n1 ./fee
exits 0 tacit infer pass
record new 500 1 505
record new 90000 90000
exits 0 tacit runs "$spec" new
sed -n 2p out | grep -F './fee 90000'
[ "$(grep -c 'amount is 90000, where 142 training runs had 11 to 998' out)" = 1 ] || fail "one value is one reason: $(cat out)"
[ "$(tacit runs --format json "$spec" pass | jq '.boundaries == .all_boundaries and .covered > 0.999')" = true ] || fail "training covers itself"
[ "$(tacit runs --format json "$spec" new | jq '.boundaries < .all_boundaries')" = true ] || fail "six runs do not"

# A step that is skipped leaves every value in its range.
cat > jobs.c <<'EOF'
#include <stdlib.h>
void start(void) {}
void finish(void) {}
int main(int argc, char **argv) {
  for (int i = atoi(argv[1]); i > 0; i--) {
    start();
    if (i != 3 || !getenv("FAULT")) finish();
  }
}
EOF
tacit-cc jobs.c -o jobs
seq 30 | tacit learn -o jobs.tacit -- xargs -n1 ./jobs
seq 10 20 | tacit run -o mixed -- xargs -n1 ./jobs
FAULT=1 tacit run -o mixed -- ./jobs 9
exits 0 tacit runs jobs.tacit mixed
sed -n 2p out | grep -F './jobs 9'
contains out 'start returned 9 times and finish returned 8 times, where 30 training runs'

seq 2 | tacit learn -o few.tacit -- xargs -n1 ./jobs
exits 0 tacit runs few.tacit mixed
lacks out 'equally often'

# Several runs do the same new thing, within every range. One run that does it alone is no sign.
cat > step.c <<'EOF'
#include <stdlib.h>
int step(int n) { return n % 5 == 0 && getenv("FAULT") ? 3 : n % 2 == 0 ? n % 3 : 50 + n; }
int main(int argc, char **argv) { step(atoi(argv[1])); }
EOF
tacit-cc step.c -o step
seq 1 7 700 | tacit learn -o step.tacit -- xargs -n1 ./step
seq 2 7 700 | tacit run -o right -- xargs -n1 ./step
exits 0 tacit runs step.tacit right
lacks out 'runs that came there'
FAULT=1 tacit run -o alone -- ./step 20
exits 0 tacit runs step.tacit alone
lacks out 'runs that came there'
seq 2 7 700 | FAULT=1 tacit run -o shifted -- xargs -n1 ./step
exits 0 tacit runs step.tacit shifted
contains out 'on exit from step: return is 3, as in 20 of the 100 runs that came there, and 0 of 100 in training'
tacit runs --format json step.tacit shifted | jq -e 'all(.runs[:20][]; .command[1] | tonumber % 5 == 0)'

tacit runs --reduce "$spec" pass > subset
[ "$(wc -l < subset)" -lt 40 ] || fail "$(wc -l < subset) runs"
xargs tacit infer -o subset.tacit < subset
exits 0 tacit check --strict subset.tacit pass

FAULT=1 record fail 905 9 990
FAULT=1 record unknown 400 550 950
exits 0 tacit explain --pass pass --fail fail --predict unknown
head -n 1 out | grep -F 'fee.c:2: on exit from fee:'
contains out 'everything passes'
tacit explain --format json --pass pass --fail fail --predict unknown > report.json
jq -e '.classifier.recall == 1 and .runs[0].command[1] == "950" and .runs[0].probability > 0.5 and .runs[1].probability < 0.1' report.json

# Each format of profile opens.
for version in 1 2; do
  printf 'tacit 3\n' > stored.tacit
  cp "$root/tests/formats/version-$version.profile" stored.tacit.profile
  exits 0 tacit runs stored.tacit "$root/tests/formats/version-3.trace"
  lacks out 'is missing'
done
contains out 'reach 121 of 121 boundaries'

#!/usr/bin/env bash
# A spec of the first release, with decisions in it, is enforced in full on a new build.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root"/tests/release/ledger.* .
lines=$(grep -cE '^  +(requires|ensures|invariant|order|relation|accepted|observed) ' ledger.tacit)
enforced=$((lines - $(grep -cE '^  +observed ' ledger.tacit)))

# due COUNT [FLAG]: that many lines are due, and each is tested by some sample.
due() {
  exits 0 tacit check ledger.tacit --format json "${@:2}"
  jq -e --argjson count "$1" '.enforced == $count and .exercised == $count and .stale == []' out > /dev/null ||
    fail "not all $1 lines were enforced: $(jq 'del(.runs)' out)"
}
for level in -O0 -O2; do
  tacit-cc $level -DSTEP=1 -DFEE=10 ledger.c -o ledger
  seq 60 | tacit run --fresh -- xargs -n1 ./ledger
  due "$enforced"
  due "$lines" --strict
done

tacit-cc -DSTEP=2 -DFEE=10 ledger.c -o ledger
exits 1 tacit check ledger.tacit -- ./ledger 1
contains out 'violated on exit from ledger_post'

# These fees break the accepted line, and the rejected one too.
tacit-cc -DSTEP=1 -DFEE=5 ledger.c -o ledger
exits 1 tacit check --verbose ledger.tacit -- ./ledger 1
contains out 'accepted at ledger.tacit'
lacks out 'ledger_post: amount <= 8'
tacit-cc -DSTEP=1 -DFEE=5 --tacit-enforce=ledger.tacit --tacit-on-violation=continue ledger.c -o enforcing
exits 0 ./enforcing 1
contains out 'accepted at ledger.tacit'

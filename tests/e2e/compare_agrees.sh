#!/usr/bin/env bash
# On random libraries and edits, the gate fails just when two plain builds show a user something else.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
shown() { "${TACIT_CLANG:-clang-19}" -w -DSHOW chain.c test_chain.c -o "$work/plain" && "$work/plain"; }
# Most edits change nothing, so seeds are drawn until there are as many of either kind.
wanted=${TACIT_GATE_SEEDS:-4}
tried=(0 0)
for ((seed = 1; tried[0] < wanted || tried[1] < wanted; seed++)); do
  enter_new_repository "$work/$seed"
  python3 "$root/tests/random_library.py" "$seed" .
  commit_all "Seed $seed"
  was=$(shown)
  python3 "$root/tests/random_library.py" "$seed" . edited
  now=$(shown)
  expected=$([ "$now" = "$was" ] && echo 0 || echo 1)
  ((tried[expected]++ < wanted)) || continue
  status=0
  tacit compare HEAD -- sh -c '$CC -w chain.c test_chain.c -o t && ./t' > "$work/out" 2>&1 || status=$?
  [ "$status" = "$expected" ] || fail "seed $seed gave $status: $(git diff -U0; cat "$work/out")"
done

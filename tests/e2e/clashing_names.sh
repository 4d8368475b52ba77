#!/usr/bin/env bash
# Whatever hides what, each line reads back as it was learned: the training runs test it, and pass.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

for seed in $(seq "${SEED:-1}" $((${SEED:-1} + 3))); do
  for language in c:tacit-cc cc:tacit-c++; do
    rm -rf program "$spec"
    mkdir program
    python3 "$root/tests/clashing_names.py" "$seed" "${language%:*}" program
    "${language#*:}" -w program/* -o subject
    seq 1 20 | tacit run --fresh -- xargs -n1 ./subject
    for all in '' --all; do
      exits 0 tacit infer $all
      exits 0 tacit check --strict --format json "$spec"
      jq -e '.enforced > 20 and .stale == [] and .untested == []' out > /dev/null ||
        fail "seed $seed, $language $all: $(jq '.stale, .untested' out)"
    done
  done
done

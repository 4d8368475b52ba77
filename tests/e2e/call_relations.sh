#!/usr/bin/env bash
# Relations between calls are learned, and a violation shows both calls.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

tacit-cc -w --tacit-exclude-function=fault "$root/benchmarks/subjects/relations.c" -o subject
learn 50 ./subject
while read -r fault function relation; do
  states "$function" "$relation"
  FAULT=$fault exits 1 tacit check --strict -v "$spec" -- sh -c 'seq 101 105 | xargs -n1 ./subject'
  contains out "violated between calls of $function: $relation"
done <<'EOF'
1 name_hash deterministic()
4 backoff increasing(attempt)
5 unit_price decreasing(quantity)
7 distance symmetric(a, b)
9 normalise idempotent(text)
11 unescape inverse(escape)
10 from_gray inverse(to_gray)
EOF
grep -qE 'to_gray\([0-9]+\) gave [0-9]+, and from_gray' out
exits 0 tacit why "$spec" shard_of 'increasing(key)'
contains out refuted

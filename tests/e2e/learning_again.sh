#!/usr/bin/env bash
# Learning again leaves a line alone unless its claim or its evidence changed.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root"/examples/queue/*.[ch] .
tacit-cc queue.c simulate.c -o simulate
seq 60 | tacit learn -o "$spec" -- xargs -n1 ./simulate > /dev/null
lines() { grep '^  ' "$spec"; }
lines > before
seq 64 | tacit learn -o "$spec" -- xargs -n1 ./simulate > /dev/null
contains "$spec" 'runs 64'
[ "$(lines | diff before - | grep -c '^[<>]')" -le 4 ] || fail "$(lines | diff before -)"

sed -i 's/count >= q->capacity/count > q->capacity/' queue.c
tacit-cc queue.c simulate.c -o simulate
contains "$spec" 'capacity >= count'
seq 64 | tacit learn -o "$spec" -- xargs -n1 ./simulate > /dev/null
exits 0 tacit check --strict "$spec" -- ./simulate 1

seq 300 | tacit learn -o "$spec" -- xargs -n1 ./simulate > /dev/null
lacks "$spec" ' 60 runs'

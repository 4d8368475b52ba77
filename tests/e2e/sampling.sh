#!/usr/bin/env bash
# Calls are left out only on request, and the spec then says so. A pipe gets no progress line.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

tacit-cc -O2 "$root/benchmarks/subjects/small_calls.c" -o subject
samples() { tacit show --format json "$spec" | jq '[.invariants[] | select(.function == "update").samples] | max'; }

exits 0 tacit learn -- ./subject 400000
lacks "$spec" sampled
[ "$(samples)" = 200000 ] || fail "$(samples) samples"
lacks out $'\r'

exits 0 tacit learn --sample 100 -- ./subject 400000
contains "$spec" 'sampled 100'
(($(samples) > 2500 && $(samples) < 3500)) || fail "$(samples) samples"
states update 's->count == orig(s->count) + 1'

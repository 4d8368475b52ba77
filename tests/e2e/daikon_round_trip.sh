#!/usr/bin/env bash
# Exported traces read back with the same facts, and a spec prints in Daikon's layout.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root"/examples/queue/* .
tacit-cc -O2 queue.c simulate.c -o simulate
learn 15 ./simulate
exits 0 tacit show --format daikon --function queue_put "$spec"
contains out '..queue_put(Queue *q, int size):::ENTER'
contains out 'q != null'
contains out 'q->offered == orig(q->offered) + 1'
cp "$spec" native.tacit
tacit learn -o live.tacit -- sh -c 'seq 1 15 | xargs -n1 ./simulate > /dev/null'
cmp native.tacit live.tacit

tacit export --to dtrace -o exported
gzip exported/*1-1-*
rm -r .tacit "$spec"
mkdir .tacit
mv exported .tacit/traces
tacit infer
states queue_put 'q->offered == orig(q->offered) + 1'
states queue_get 'q->count <= orig(q->count)'
held queue_get 'q->offered == q->sent + q->dropped + q->count'

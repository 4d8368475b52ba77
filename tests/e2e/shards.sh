#!/usr/bin/env bash
# Summaries of any shards give the spec of all the traces, as learning without traces does.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root"/examples/queue/* .
tacit-cc -O2 queue.c simulate.c -o simulate
tacit-cc -O2 "$root/benchmarks/subjects/small_calls.c" -o small_calls
# Some runs are repeated, some are thinned, and together they crowd a point.
{ seq -f './simulate %g' 1 40; seq -f './simulate %g' 1 5; seq -f './small_calls %g' 2000 4 2100; echo ./small_calls 30000; } > tests.txt
tacit run -o all -- sh tests.txt > /dev/null
exits 0 tacit infer all -o whole.tacit

exits 0 tacit infer -j1 --scalar all -o one_thread.tacit
cmp whole.tacit one_thread.tacit
exits 0 tacit learn -o learned.tacit -- sh tests.txt
cmp whole.tacit learned.tacit

# As docs/scale.md has it.
mkdir shards
parallel --pipe -N 25 'tacit summarize -o shards/{#}.summary -- sh' < tests.txt > /dev/null
exits 0 tacit infer shards -o sharded.tacit
cmp whole.tacit sharded.tacit

mkdir other
find all -type f | sort -r | parallel -N 31 'tacit summarize {} -o other/{#}.summary' > /dev/null
exits 0 tacit summarize other/3.summary other/1.summary -o merged.summary
exits 0 tacit infer other/2.summary merged.summary -o merged.tacit
cmp whole.tacit merged.tacit

exits 2 tacit check whole.tacit merged.summary
contains out 'merged.summary: this is a summary'
exits 2 tacit infer --all merged.summary
contains out 'without --all'
head -c 3000 merged.summary > cut.summary
exits 2 tacit infer cut.summary
grep -q 'cut.summary: byte [0-9]*: the summary is truncated' out

#!/usr/bin/env bash
# Learns a spec from the correct queue, compiles it into a faulty one, and lets libFuzzer find the
# fault, which crashes nothing.
#   run.sh [BIN]    BIN is the folder of tacit's programs (default: they are on the PATH).
set -euo pipefail
examples=$(cd "$(dirname "$0")/.." && pwd)
[ $# -eq 0 ] || PATH=$(cd "$1" && pwd):$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$examples/queue" "$examples/fuzzing" "$work"
cd "$work"
fuzzer=(-O2 '-fsanitize=fuzzer,address' --tacit-exclude-file=fuzzing queue/queue.c fuzzing/fuzz_queue.c)

# The spec must hold for the fuzzer's inputs, so it is learned from short fuzzing runs.
tacit-cc "${fuzzer[@]}" -o recording
seq -f -seed=%g 1 60 | tacit learn -o queue.tacit -- xargs -n1 ./recording -runs=200 -len_control=0 -max_len=60 2> /dev/null

tacit-cc "${fuzzer[@]}" --tacit-enforce=queue.tacit -o correct
./correct -seed=100 -runs=20000 -len_control=0 -max_len=60 2>&1 | tail -n 1

# The fault: once the ring has wrapped, a drop goes uncounted.
sed -i 's/q->dropped++;/q->dropped += q->head + 1 < q->capacity;/' queue/queue.c
tacit-cc "${fuzzer[@]}" --tacit-enforce=queue.tacit -o faulty
if ./faulty -seed=100 -runs=1000000 -len_control=0 -max_len=60 2> log; then
  echo "The fuzzer did not find the fault." && exit 1
fi
grep -A2 violated log

#!/usr/bin/env bash
# Learns the invariants of examples/queue, and catches a silent fault with them.
#   demo.sh [BIN]    BIN is a folder with tacit already built; without it, tacit is built first.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if [ $# -eq 0 ]; then
  "$root/scripts/build.sh"
fi
PATH=$(cd "${1:-$root/build/bin}" && pwd):$PATH

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$root"/examples/queue/* "$work"
cd "$work"

say() { printf '\n# %s\n' "$*"; }
show() { printf '$ %s\n' "$1" && bash -c "$1"; }

say "Build with tacit-cc, record 60 runs, and infer a spec."
show 'tacit-cc -O2 queue.c simulate.c -o simulate'
show 'seq 1 60 | tacit run -- xargs -n1 ./simulate > /dev/null'
show 'tacit infer -o queue.tacit'
show 'tacit show queue.tacit'

say "New runs of the same version pass."
show 'seq 101 110 | tacit check queue.tacit -- xargs -n1 ./simulate | grep -v ^sent; exit "${PIPESTATUS[1]}"'

say "A new version lets one packet too many in. Nothing crashes, and no assertion fails."
show "sed -i 's/q->count >= q->capacity/q->count > q->capacity/' queue.c"
show 'tacit-cc -O2 queue.c simulate.c -o simulate && ./simulate 101'

say "tacit names the faulty function."
status=0
show 'tacit check queue.tacit -- ./simulate 101' || status=$?
[ "$status" -eq 1 ]

#!/usr/bin/env bash
# The demo passes the correct version and names the faulty function.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

exits 0 "$root/scripts/demo.sh" "$bin"
contains out '10 runs: 10 passed'
contains out 'violated on exit from queue_put'

#!/usr/bin/env bash
# libFuzzer finds a silent fault through a learned invariant.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

exits 0 "$root/examples/fuzzing/run.sh" "$bin"
contains out 'violated on exit from queue_put'

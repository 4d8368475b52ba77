#!/usr/bin/env bash
# The prelude fails a test on failures that `set -e` alone would lose.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

run_test() {
  printf 'source %q\n%s\ntrue\n' "$root/tests/prelude.sh" "$1" > test.sh
  bash test.sh "$bin"
}
exits 0 run_test '[ "$(false || true)" = "" ]'
exits 1 run_test '[ "$(false)" = "$(true)" ]'
exits 1 run_test 'diff <(false) <(true)'
exits 1 run_test 'for each in $(false); do :; done'
exits 1 run_test 'echo "$(fail inside)" || true'
exits 1 run_test 'echo text > file; contains file ""'
exits 1 run_test 'keep_report report true'

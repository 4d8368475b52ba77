#!/usr/bin/env bash
# A mutant behaves as a plain build of the edit that it is shown as.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

python3 "$root/tests/mutant_edits.py" c 1
python3 "$root/tests/mutant_edits.py" c++ 2

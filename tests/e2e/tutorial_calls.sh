#!/usr/bin/env bash
# The page on new calls works as it is written.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
python3 "$root/tests/run_page.py" "$root/docs/calls.md"

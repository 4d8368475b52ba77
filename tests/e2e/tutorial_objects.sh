#!/usr/bin/env bash
# The page on linked objects works as it is written.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

python3 "$root/tests/run_page.py" "$root/docs/objects.md"

#!/usr/bin/env bash
# The page on laws works as it is written.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

python3 "$root/tests/run_page.py" "$root/docs/laws.md"

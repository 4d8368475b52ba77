#!/usr/bin/env bash
# No flag, setting, exit status, JSON field, header function or CMake function of a release is gone.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

bash "$root/tests/release/interface.sh" "$bin" > now
gone=$(LC_ALL=C comm -23 "$root/tests/release/interface.txt" now)
[ -z "$gone" ] || fail "these are gone: $gone"

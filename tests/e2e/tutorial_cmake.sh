#!/usr/bin/env bash
# The page on CMake works as it is written.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

follow_tutorial cmake.md ledger

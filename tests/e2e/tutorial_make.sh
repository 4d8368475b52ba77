#!/usr/bin/env bash
# The page on Make works as it is written.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

follow_tutorial make.md queue

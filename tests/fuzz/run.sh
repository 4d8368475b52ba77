#!/usr/bin/env bash
# Runs one fuzz target from its seeds.
#   run.sh FOLDER NAME [FLAG...]    FOLDER has the target, and gets the inputs that it fails on.
# $CORPUS names a folder in which to keep the inputs that reach new code.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
corpus=${CORPUS:-$TMPDIR/corpus}
mkdir -p "$corpus"
"$1/fuzz_$2" "$corpus" "$here/seeds/$2" -dict="$here/words.dict" -artifact_prefix="$1/$2-" \
  -max_len=16384 -timeout=60 -malloc_limit_mb=1024 -rss_limit_mb=4096 -close_fd_mask=1 "${@:3}"

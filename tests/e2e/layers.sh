#!/usr/bin/env bash
# A folder includes only from itself and from the rows below its own in docs/architecture.md.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cd "$root"
below=
while read -r row; do
  for folder in $row; do
    wrong=$(grep -rn '#include "[a-z]*/' "$folder" | grep -vE "#include \"($folder$below)/" || true)
    [ -z "$wrong" ] || fail "$wrong"
  done
  below+="|${row// /|}"
done < <(grep -E '^\| `[a-z]+/`' docs/architecture.md | cut -d '|' -f 2 | tr -d '`/,' | tac)
[ "$(tr -cd '|' <<< "$below" | wc -c)" = 8 ]

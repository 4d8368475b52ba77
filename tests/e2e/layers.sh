#!/usr/bin/env bash
# Folders depend on each other one way, as docs/architecture.md has them, and each has a namespace.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cd "$root"
# From the bottom of the page's tree up, a folder includes only from those that came before.
below=
while read -r folder; do
  wrong=$(grep -rn '#include "[a-z]*/' "$folder" | grep -vE "#include \"($folder$below)/" || true)
  [ -z "$wrong" ] || fail "$wrong"
  wrong=$(grep -rnE '^namespace tacit' "$folder" | grep -vE "namespace tacit::$folder\b" | grep -v '^runtime/include/' || true)
  [ -z "$wrong" ] || fail "$wrong"
  below+="|$folder"
done < <(sed -nE 's|^([a-z]+)/ .*|\1|p' docs/architecture.md | tac)
[ -n "$below" ] || fail 'docs/architecture.md has no tree'

for folder in $(dirname ./*/*.h ./*/*/*.h | cut -d / -f 2- | sort -u | grep -vE '^(tests|benchmarks|examples|build)'); do
  grep -qE "^ *${folder#*/}/ " docs/architecture.md || fail "docs/architecture.md lacks $folder"
  # The graph of includes between folders, which tsort refuses if it has a cycle.
  grep -hoE '#include "[a-z/]+/' "$folder"/*.* | sed "s|.*\"\\(.*\\)/|$folder \\1|" || true
done > "$work/graph"
[ -s "$work/graph" ]
tsort "$work/graph" > /dev/null

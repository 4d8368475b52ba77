#!/usr/bin/env bash
# The exit statuses and the formats of check, with a line that is typed by hand.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
int half(int x) { return x / 2; }
int main(int argc, char **argv) {
  int x = atoi(argv[1]);
  if (x != 0) half(x);
  if (x == 13) abort();
  return x == 7;
}
EOF
tacit-cc a.c -o a
printf 'tacit 1\nfunction half\n  ensures 2 * return <= x  # rounds down\n' > "$spec"
exits 0 tacit check "$spec" -- ./a 4
exits 1 tacit check "$spec" -- ./a -3
contains out 'a.c:2: violated on exit from half: 2 * return <= x'
contains out 'return = -1, x = -3 (call 2, from main at a.c:5)'
exits 1 tacit check "$spec" -- ./a 13
contains out 'crashed with SIGABRT'
exits 1 tacit check "$spec" -- sh -c './a 13; exit 1'
exits 0 tacit check --allow-crashes "$spec" -- sh -c './a 13; exit 0'
exits 2 tacit check "$spec" -- ./a 0
contains out 'nothing was checked'
exits 3 tacit check "$spec" -- ./a 7

printf '%s\n' 4 -3 | tacit run -- xargs -n1 ./a
exits 134 tacit run -- ./a 13
exits 1 tacit check --format json "$spec"
jq -e '[.runs[].verdict] == ["pass", "violation", "crash"] and (.runs[0].name | endswith(".trace"))' out
id=$(tacit show --format json "$spec" | jq -r '.invariants[0].id')
jq -e --arg id "$id" '.runs[1].violations[0] | .id == $id and .function == "half" and .point == "exit" and .text == "2 * return <= x"' out
exits 1 tacit check --format sarif "$spec"
jq -e '.runs[0].results[0].locations[0].physicalLocation | .artifactLocation.uri == "a.c" and .region.startLine == 2' out
exits 1 tacit check --format junit "$spec"
python3 -c 'import xml.etree.ElementTree as x; assert "2 * return <= x" in x.parse("out").find(".//failure").text'

rm -r .tacit
learn 6 ./a
contains "$spec" '2 * return <= x'

#!/usr/bin/env bash
# Paths may hold spaces, quotes and any Unicode.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

name="a b'c, \"d\" 日本語 🙂 é"
mkdir "$name"
cd "$name"
echo '#include <stdlib.h>
static int größe(int zähler) { return zähler + 1; }
int main(int argc, char **argv) { for (int i = 0; i < 9; i++) größe(i * atoi(argv[1])); }' > "$name.c"
echo 'depth = 1' > tacit.conf
tacit-cc -MD "$name.c" -o "$name"
seq 60 | tacit run -o "$name traces" -- xargs -n1 "./$name"
tacit summarize "$name traces" -o "$name.summary"
tacit infer "$name.summary" -o "$name.tacit"
contains "$name.tacit" 'function größe(int zähler)'
exits 0 tacit check "$name.tacit" "$name traces"
exits 0 tacit why "$name.tacit" größe "return == \`zähler\` + 1" "$name traces"
contains out 'the spec states it'
tacit review "$name.tacit" "$name traces" --html "$name.html"
contains "$name.html" 'static int größe'
exits 0 tacit annotate "$name.tacit" "$name.c" --style comment --all --
contains out '@post'
tacit export --to dtrace "$name traces" -o "$name dtrace"
exits 0 tacit infer "$name dtrace" -o daikon.tacit

sed -i 's/+ 1;/+ 2;/' "$name.c"
tacit-cc "$name.c" -o "$name"
exits 1 tacit check "$name.tacit" -- "./$name" 3
contains out "$name.c:2: violated on exit from größe"
exits 1 tacit check --format json "$name.tacit" -- "./$name" 3
[ "$(jq -r '.runs[0].violations[0].file' out)" = "$name.c" ]

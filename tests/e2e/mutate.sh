#!/usr/bin/env bash
# `tacit mutate` tells what the tests catch from what the spec does, resumes, and takes a change's lines.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
git init -q -b main .
cat > lib.c <<'END'
int twice(int x) { return x + x + x + x - x - x; }
int shown(int x) { return x - 7; }
int ignored(int x) { return x * 5; }
int countdown(int x) { while (x > 0) x -= 1; return 0; }
int unused(int x) { return x % 3; }
END
cat > main.c <<'END'
#include <stdio.h>
int twice(int), shown(int), ignored(int), countdown(int);
int main(void) {
  int x;
  scanf("%d", &x);
  twice(x), ignored(x), countdown(x);
  printf("%d\n", shown(x));
}
END
commit_all base
printf 'tacit 2\nfunction twice\n  ensures return == 2 * x\n  requires x < 100\n' > "$spec"
tests='for x in 3 4 5; do [ "$(echo $x | ./t)" = $((x - 7)) ] || exit; done'
tacit-cc lib.c main.c -o t
refused 'build it with tacit-cc --tacit-mutants' tacit mutate "$spec" -- sh -c "$tests"
tacit-cc --tacit-mutants --tacit-exclude-file=main.c lib.c main.c -o t
refused 'without any mutant' tacit mutate "$spec" -- sh -c 'echo 1 | ./t; false'

# statuses FUNCTION: of its mutants
statuses() { jq -r --arg name "$1:" '[.files[].mutants[] | select(.description | startswith($name)) | .status] | unique | join(" ")' report; }
tacit mutate "$spec" --format json -- sh -c "$tests" > report
[ "$(statuses twice)" = Killed ]
[ "$(statuses shown)" = Killed ]
[ "$(statuses ignored)" = Survived ]
[ "$(statuses unused)" = NoCoverage ]
statuses countdown | grep -q Timeout
cp "$spec" first.tacit
exits 0 tacit mutate "$spec" --time 0 -- sh -c "$tests"
contains out 'lib.c:3: in ignored, * became +'
cmp "$spec" first.tacit
exits 0 tacit show "$spec" --top 1
contains out 'return == 2 * x'
contains out 'of which the tests miss'

# Output that nothing compares catches nothing.
tacit mutate "$spec" --format json -- sh -c 'echo 3 | ./t' > report
[ "$(statuses shown)" = Survived ]

sed -i 's/x \* 5/x * 6/' lib.c
tacit-cc --tacit-mutants --tacit-exclude-file=main.c lib.c main.c -o t
tacit mutate "$spec" --since main --format json -- sh -c "$tests" > report
[ "$(jq -c '[.files[].mutants[].location.start.line] | unique' report)" = '[3]' ]

exits 0 tacit mutate "$spec" --merge "$root/tests/formats/version-1.mutants"
contains out 'in ignored'
exits 0 tacit mutate "$spec" --merge "$root/tests/formats/version-2.mutants"
contains out '  + w + h'
echo '{"version": 9}' > later.mutants
refused 'later.mutants: these are not results of tacit mutate: it has format 9' tacit mutate "$spec" --merge later.mutants

exits 0 tacit learn -o learned.tacit -- sh -c 'for x in $(seq 60); do echo $x | ./t; done'
printf 'function twice(int x)\n  requires x != 70\n' >> learned.tacit
sed -i 's/x + x/x + x + 1/' lib.c
tacit-cc lib.c main.c -o t
exits 1 tacit check learned.tacit -- sh -c 'echo 3 | ./t'
exits 0 tacit check --accepted learned.tacit -- sh -c 'echo 3 | ./t'
exits 1 tacit check --accepted learned.tacit -- sh -c 'echo 70 | ./t'

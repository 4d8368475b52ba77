#!/usr/bin/env bash
# A full disk or a lost folder changes no program's result, damages no spec, and passes no check.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
int half(int x) { return x / 2; }
int main(int argc, char **argv) {
  long sum = half(argc);
  if (argc > 1 && system(argv[1])) return 1;
  for (int i = 0; i < 1000000; i++) sum += half(rand() % 1000);
  printf("%ld\n", sum);
  return 5;
}
EOF
tacit-cc -O2 a.c -o a
printf 'tacit 1\nfunction half\n  ensures return <= x\n' | tee "$spec" > before
result=$(./a || true)
# limited KIB CMD...: no file can grow past that, as on a full disk.
limited() { (ulimit -f "$1" && exec "${@:2}") 2>&1 | cat; }

exits 5 limited 64 tacit run -- ./a
contains out "$result"
contains out 'recording stopped'
refused 'the recording is incomplete' tacit check "$spec"
exits 3 limited 0 tacit check "$spec" -- ./a
contains out '1 run: 1 passed'

refused 'cannot write: File too large' limited 0 tacit infer
cmp before "$spec"
[ -z "$(find . -name '*.tmp')" ]
refused 'cannot write' sh -c "tacit check $spec -- ./a > /dev/full"
exits 5 sh -c 'tacit run --max-size 1K -- ./a 2> /dev/full'

# The program takes the folder away once its trace is there.
echo 'until [ -s "$1"/*.partial ]; do sleep 0.05; done; rm -r "$1"' > remove.sh
exits 5 tacit run -o gone -- ./a 'sh remove.sh gone'
contains out 'recording stopped'
refused 'gone: cannot open' tacit check "$spec" gone
exits 5 tacit run -o replaced -- ./a 'sh remove.sh replaced; cp -r .tacit/traces replaced; rm replaced/*.unfinished'
exits 2 tacit check "$spec" replaced
contains out 'runs may be missing: replaced/'
refused 'a.c/traces: cannot create the folder' tacit run -o a.c/traces -- ./a

refused 'absent/a.tacit: cannot write' tacit learn -o absent/a.tacit -- ./a
lacks out "$result"
refused "name a command after '--'" tacit check "$spec" --
tacit learn -o three.tacit -- sh -c 'for words in a "a b" "a b c"; do ./a : $words; done' > /dev/null
cp three.tacit three.before
refused 'it was left as it is, since the command exited with 5' tacit learn -o three.tacit -- ./a
cmp three.tacit three.before

refused 'could not reserve the address space' tacit check "$spec" -- sh -c './a; ulimit -v 30000; ./a; true'
[ "$(grep -c "^$result" out)" = 2 ]
refused 'it was left as it is' tacit learn -- sh -c './a; ulimit -v 30000; ./a; true'
cmp before "$spec"

#!/usr/bin/env bash
# `tacit mutate` counts each edit once, runs it confined, and serves as a gate.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
enter_new_repository project
printf 'out\nreport\n*.tacit*\n*.so\n' > .gitignore
echo 'tacit 2' > "$spec"
report() { tacit mutate "$spec" --format json "$@" > report; }
# edits: "FILE:LINE REPLACEMENT STATUS" of each mutant, in order
edits() { jq -r '.files | to_entries[] | .key as $f | .value.mutants[] | "\($f):\(.location.start.line) \(.replacement) \(.status)"' report | LC_ALL=C sort | paste -sd ,; }
same() { [ "$1" = "$2" ] || fail "expected '$2', not '$1'"; }

# A library under Python, whose tests are a script, a file of data and a variable.
cat > area.c <<'END'
#include <assert.h>
#include <stdarg.h>
#include <sys/param.h>
int area(int w, int h) { return w * h; }
void take(int n, ...) { va_list l; va_start(l, n); assert(n < 9); n = MAX(n, va_arg(l, int)); va_end(l); }
int margin(int w) { return w - 2; } // tacit: no mutants
/* tacit: no mutants, since it is only a hint */
int guess(int w) { return w / 2; }
END
cat > check.py <<'END'
import ctypes, os
wanted = open("wanted").read().split() + os.environ.get("ALSO", "").split()
os.chdir("lib")
area = ctypes.CDLL("./area.so").area(3, 5)
assert all(area == int(each) for each in wanted)
END
mkdir lib
: > wanted
tacit-cc --tacit-mutants -shared -fPIC area.c -o lib/area.so
python=$(python3 -c 'import sys; print(sys.executable)')
gate() { tacit mutate "$spec" --min-caught 0.9 "$@" -- "$python" -S check.py; }
exits 1 gate
contains out 'Tried 2 of 2 mutants'
lacks out 'note:'
contains out 'Comments exempt 4 more'
contains out '  - int area(int w, int h) { return w * h; }'
contains out '  + int area(int w, int h) { return w + h; }'
contains out '0 of all 2 mutants tried are caught, or 0.0%, which is less than --min-caught 0.9'
echo 'No test reads this.' > README
exits 1 gate
lacks out 'starting anew'
ALSO=15 exits 0 gate
contains out 'starting anew, since the tests have changed'
exits 1 gate
echo 15 > wanted
exits 0 gate
refused 'no mutant was tried' gate --fresh --mutants 0

# --since follows a move that git has not been told of, and leaves out what main has done since.
commit_all base
git switch -qc topic
git switch -q main
sed -i 's/w \* h/h * w/' area.c
git commit -qam 'Turn it round'
git switch -q topic
exits 0 gate --since main
contains out 'Tried 0 of 0 mutants'
mv area.c shape.c
echo 'void halve(int *x) { int y = *x >> 1; }' >> shape.c
echo 'int zero(void) { return 0; }' > 'new é.c'
tacit-cc --tacit-mutants -shared -fPIC ./*.c -o lib/area.so
cp .git/index ../index
report --since main -- "$python" -S check.py
same "$(edits)" 'new é.c:1 1 NoCoverage,shape.c:9 << NoCoverage'
cmp .git/index ../index
echo 'int forgotten(void) { return 0; }' > unbuilt.c
exits 1 gate --since main # code that no test reaches does not pass
contains out 'changed, but without mutants in any test program: unbuilt.c'

# Two programs have instances of one template, and only one of them looks at its result.
echo 'template <class T> void bump(T &x) { ++x; }' > bump.h
printf '#include "bump.h"\nint main() { int i = 1; long l = 1; bump(l); bump(i); return i != 2; }\n' > a.cc
printf '#include "bump.h"\nint main() { double d = 1; bump(d); }\n' > b.cc
for name in a b; do tacit-c++ --tacit-mutants --tacit-exclude-file='*.cc' $name.cc -o $name; done
report -- sh -c './b && ./a'
same "$(edits)" 'bump.h:1 (void)0 Killed,bump.h:1 -- Killed'

# A mutant that deletes the tests' data harms neither the user nor the mutants after it.
cat > tidy.c <<'END'
int remove(const char *);
void tidy(int is_needed) { if (is_needed == 0) remove("data"); }
int idle(int x) { return x * x - x / 3 + (x | 8); }
END
cat > main.c <<'END'
#include <unistd.h>
void tidy(int);
int idle(int);
int main(void) { tidy(1); idle(5); return access("data", F_OK); }
END
echo precious > data
tacit-cc --tacit-mutants --tacit-exclude-file=main.c tidy.c main.c -o t
report -- ./t
contains data precious
same "$(edits | tr , '\n' | grep Killed)" 'tidy.c:2 != Killed'
refused 'a mutant may have changed its files' tacit mutate "$spec" --fresh --no-sandbox -- ./t
[ ! -e data ]

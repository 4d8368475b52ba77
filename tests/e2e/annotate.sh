#!/usr/bin/env bash
# Annotated source compiles, passes its runs, catches a fault, and is annotated only once.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root"/examples/queue/* .
tacit-cc queue.c simulate.c -o simulate
learn 60 ./simulate
mkdir original
cp ./*.c ./*.h original

# By default the patch is small and plain, and has nothing that the code shows at a glance.
tacit annotate "$spec" > best.patch 2> notes
contains best.patch 'q->capacity >= q->count'
for text in tacit_check TACIT_RETURN tacit_old 'assert(q != NULL)' 'offered + 1'; do lacks best.patch "$text"; done
lacks notes 'note: left out'
contains notes 'pass --all'

tacit annotate --all "$spec" > asserts.patch 2> notes
cmp queue.c original/queue.c
contains notes 'it is about a whole sequence'
patch -s -p1 < asserts.patch
contains queue.c 'assert(q != NULL); /* tacit */'
contains queue.c 'static inline void tacit_check_Queue('
exits 0 tacit annotate --all --write "$spec"
contains out '0 files changed'
clang-19 -Wall -Werror -fsanitize=address,undefined -fno-sanitize-recover=all queue.c simulate.c -o asserting
clang-19 -Wall -Werror -DNDEBUG -c queue.c
seq 1 60 | xargs -n1 ./asserting > /dev/null
sed 's/^  q->count--;/  q->count -= 2;/' queue.c > faulty.c
clang-19 faulty.c simulate.c -o faulty
exits 134 ./faulty 1
contains out queue_get

echo 'tacit 1' > empty.tacit
exits 0 tacit annotate --write empty.tacit queue.c simulate.c
cmp queue.c original/queue.c

for style in acsl comment; do
  exits 0 tacit annotate --all --write --style $style "$spec"
  exits 0 tacit annotate --all --style $style "$spec"
  contains out '0 files would change'
done
contains queue.c 'q->offered == \old(q->offered) + 1;'
contains queue.c '@post `q->offered == orig(q->offered) + 1`'
contains queue.h '@invariant'
if command -v frama-c > /dev/null; then # Debian 13 has none
  exits 0 frama-c -machdep gcc_x86_64 queue.c simulate.c
  lacks out annot-error
fi

# However many lines there are, the best few are added: past declarations, and before an only exit.
{
  echo '#include <assert.h>'
  for i in $(seq 50); do
    printf 'int span%d(int low, int high) {\n  int n = 0; /* so far */\n  while (low < high) low++, n++;\n  return n;\n}\n' "$i"
  done
  echo '#include <stdlib.h>'
  echo 'int main(int argc, char **argv) { int i, low; srand(atoi(argv[1])); for (i = 0; i < 20; i++) {'
  for i in $(seq 50); do echo "low = rand() % 99 - 50; span$i(low, low + rand() % 30);"; done
  echo '} return 0; }'
} > spans.c
cp spans.c original
tacit-cc spans.c -o spans
seq 60 | tacit learn -o spans.tacit -- xargs -n1 ./spans > /dev/null 2>&1
exits 0 tacit annotate --write spans.tacit spans.c
exits 1 diff original/spans.c spans.c
[ "$(grep -c '^[<>]' out)" = 40 ]
clang-19 -std=c89 -Werror=declaration-after-statement spans.c -o spans
./spans 99
exits 0 tacit annotate --write empty.tacit spans.c
cmp spans.c original/spans.c

# Arithmetic stays exact, strings stay text, and what does not compile is listed.
cat > odd.cc <<'EOF'
#include <climits>
#include <cstring>
#include <vector>
class Box { int secret = 1; public: std::vector<int> items{1}; void add(int v) { items.push_back(v); } };
int next(unsigned u, int s, const char *name, Box *box) { s = strlen(name); return INT_MAX; }
int main() { Box box; box.add(2); return next(1, -1, "*/", &box) != INT_MAX; }
EOF
cat > odd.tacit <<'EOF'
tacit 1
function Box::add
  ensures size(items) == size(orig(items)) + 1
function next
  requires u > s
  requires box->secret == 1
  requires name in {"*/", "/*\n\377??/"}
  ensures return + 1 > return
  ensures s == -1
EOF
exits 0 tacit annotate --write odd.tacit odd.cc
contains out 'left out box->secret == 1: it does not compile there'
contains out '4 claims stated and 2 left out'
exits 0 tacit annotate --write --style comment odd.tacit odd.cc
clang++-19 -Wcomment -Wsign-compare -Wtrigraphs -Werror -fsanitize=undefined -fno-sanitize-recover=all odd.cc -o odd
./odd

cat > moved.cc <<'EOF'
#include <memory>
struct Owner { std::unique_ptr<int> p; Owner(std::unique_ptr<int> q) : p(std::move(q)) {} };
int main() { Owner owner(std::make_unique<int>(1)); }
EOF
printf 'tacit 1\nfunction Owner::Owner\n  requires q != NULL\n' > moved.tacit
exits 0 tacit annotate moved.tacit moved.cc
contains out "initialisers may change its arguments"

# Markers, parentheses and directives count only where the compiler sees them.
cat > tricky.cc <<'EOF'
/*
#include "absent.h"
*/
#include <cstring> /* strlen,
                      and no more */
const char *marker = "/* tacit: assert */ TACIT_RETURN(1)";
int size(int x) { return x + strlen(R"(")") + 0xA'A /* ) */; }
int main() { return size(1) != 172; }
EOF
cp tricky.cc original
printf 'tacit 1\nfunction size\n  ensures return > x\n' > tricky.tacit
exits 0 tacit annotate --write tricky.tacit tricky.cc
contains out '1 claim stated'
clang++-19 tricky.cc -o tricky
./tricky
exits 0 tacit annotate --write empty.tacit tricky.cc
cmp tricky.cc original/tricky.cc

# A va_list points to a struct that the compiler provides, and no file defines.
cat > variadic.c <<'EOF'
#include <stdarg.h>
int first(int count, va_list rest) { return count * va_arg(rest, int); }
EOF
printf 'tacit 1\nfunction first\n  requires count > 0\n' > variadic.tacit
exits 0 tacit annotate --write variadic.tacit variadic.c
contains variadic.c 'assert(count > 0)'

#!/usr/bin/env bash
# Assertions, guards and dereferences give lines, however the build treats the assertions.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > pool.c <<'EOF'
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef NDEBUG
#define DEMAND(test) do {} while (0)
#define KEEP(test) ((void)sizeof(test))
#else
void report(const char *text) __attribute__((noreturn));
void report(const char *text) { puts(text); exit(1); }
#define DEMAND(test) do { if (!(test)) report(#test); } while (0)
#define KEEP(test) ((test) ? (void)0 : abort())
static int checks;
#endif
#define TRACE(what)
#define AT(offset) (pool->name[(offset)])
struct Pool { int *items; int used, room; long lent, back; const char *name; };
void add(struct Pool *pool, int item, const char *label) {
  TRACE(label);
  assert(++checks > 0);
  if (pool->used >= pool->room) {
    pool->room = 2 * pool->room + 3;
    pool->items = realloc(pool->items, pool->room * sizeof(int));
  }
  pool->items[pool->used++] = item;
}
int lend(struct Pool *pool, int amount, int at) {
  DEMAND(amount < 70000 && "too much");
  assert(AT(at) != (char)'#');
  int rest = amount % 7;
  pool->lent += amount;
  KEEP(rest <= 4000 + amount);
  assert(rest < 900u);
  return rest;
}
void audit(struct Pool *all) {
  for (struct Pool *each = all; each; each = NULL) DEMAND(each->back <= each->lent);
}
void take_back(struct Pool *pool, int *count, int *maybe) {
  if (pool->used > 900) { puts("usage"); exit(1); }
  pool->back += (pool->lent - pool->back) / 2;
  if (maybe) *maybe = 1;
  if (pool->back % 2) ++*count;
}
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  struct Pool pool = {.name = "abcdef"};
  for (int i = 0, n = 5 + rand() % 30, count = 0, maybe; i < n; i++) {
    add(&pool, rand(), "x");
    lend(&pool, rand() % 100, rand() % 6);
    if (rand() % 2) take_back(&pool, &count, &maybe);
  }
  audit(&pool);
}
EOF

# lines_with FUNCTION TEXT [JQ]: how many enforced lines have that conjunct, and pass the test.
lines_with() {
  tacit show --format json "$spec" | jq --arg name "$1" --arg text "$2" "[.invariants[] |
    select(.function == \$name and .enforced and (.text | split(\" && \") | index(\$text)) and ${3:-true})] | length"
}
enforced() { [ "$(lines_with "$@")" = 1 ] || fail "$1 lacks $2: $(cat "$spec")"; }

for flag in -DNDEBUG -UNDEBUG; do
  rm -f "$spec"
  tacit-cc $flag pool.c -o pool
  learn 60 ./pool
  enforced lend 'amount < 70000' '.asserted and .point == "entry"'
  enforced lend "pool->name[at] != '#'" .asserted
  states lend 'return < 900'
  states Pool 'used <= room'
  states Pool 'back <= lent'
  enforced take_back 'pool != NULL' .detail
  enforced take_back 'count != NULL' .detail
  # Neither a macro that only logs, nor a tested pointer, nor an error message is an assertion.
  [ "$(lines_with add 'label != NULL')$(lines_with take_back 'maybe != NULL')" = 00 ]
  lacks "$spec" 'used <= 900'
done

# An assertion that a build has compiled out still catches a fault there.
sed 's/rand() % 100, /70000 + &/' pool.c > faulty.c
tacit-cc -DNDEBUG faulty.c -o faulty
exits 1 tacit check --verbose "$spec" -- ./faulty 1
contains out 'on entry to lend: amount < 70000'

# The outermost call is far from the guard, and its struct is too large to be recorded whole.
{
  echo '#include <stdlib.h>'
  echo "struct Work { int $(seq -s, -f 'other%g' 30), n, alloc; };"
  echo 'static void push(struct Work *w) { if (w->n >= w->alloc) w->alloc += 2 + w->alloc / 2; w->n++; }'
  echo "static void fill(struct Work *w) { push(w); $(seq -s ' ' -f 'w->other%g = rand();' 30) }"
  echo 'static void all(struct Work *w) { for (int i = rand() % 40; i > 0; i--) fill(w); }'
  echo 'int main(int argc, char **argv) { srand(atoi(argv[1])); struct Work w = {0}; all(&w); }'
} > far.c
rm "$spec"
tacit-cc far.c -o far
learn 60 ./far
states Work 'n <= alloc'
sed -i 's/w->n >= w->alloc/w->n > w->alloc/' far.c
tacit-cc far.c -o far
exits 1 tacit check "$spec" -- ./far 1

# What a static function skips without a look is its precondition.
cat > skip.c <<'EOF'
#include <stdlib.h>
static int word_end(const char *text, int at) { int i = at + 1; while (text[i] > '@') i++; return i; }
int main(int argc, char **argv) {
  const char *text = "a @bc d@e @fgh @i";
  srand(atoi(argv[1]));
  for (int i = rand() % 9; text[i]; i++) if (text[i] == '@' && rand() % 3) word_end(text, i);
}
EOF
rm "$spec"
tacit-cc skip.c -o skip
learn 60 ./skip
states word_end "text[at] == '@'"

cat > range.cc <<'EOF'
#include <cassert>
#include <cstdlib>
#include <vector>
class Stack {
  std::vector<int> items{1, 2, 3};
  int limit = 50;
public:
  int peek(size_t depth, int limit) {
    assert(!items.empty() && depth < 40 + items.size());
    assert(static_cast<long>(limit) != this->limit + 1000);
    return items[depth] + limit;
  }
};
int main(int, char **argv) { srand(atoi(argv[1])); Stack stack; for (int i = 0; i < 9; i++) stack.peek(rand() % 3, rand() % 99); }
EOF
rm "$spec"
tacit-c++ -DNDEBUG range.cc -o range
learn 10 ./range
enforced Stack::peek 'depth < 40 + size(items)' .asserted
enforced Stack::peek 'limit != this->limit + 1000' .asserted

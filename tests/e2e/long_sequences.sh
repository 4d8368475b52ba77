#!/usr/bin/env bash
# A sequence that is too long to record yields no invariant about its elements, but has a size.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
int last(const int *a, int n) { return a[n - 1]; }
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  static int a[5000];
  for (int i = 0; i < 5000; i++) a[i] = i < 4000 ? i + rand() % 2 : -1;
  for (int i = 0; i < 9; i++) last(a, 5 + rand() % 100);
  last(a, 5000);
}
EOF
tacit-cc -O2 a.c -o a
learn 60 ./a
lacks "$spec" 'sorted(a)'
lacks "$spec" 'all(a[]'
sed -i 's/last(a, 5000);//' a.c
tacit-cc -O2 a.c -o a
learn 60 ./a
states last 'requires sorted(a)'

# Its size is known all the same, to `check` and to compiled-in checks.
cat > b.c <<'EOF'
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
struct node { int value; struct node *next; };
int on_heap(const char *text) { return text[1]; }
int mapped(const char *text) { return text[1]; }
int chain(const struct node *head) { return head->value; }
int cursor(const char *rest) { return rest[1]; }
int main(int argc, char **argv) {
  enum { large = 1 << 22 };
  char *document = memset(calloc(large + 1, 1), 'x', large);
  for (int i = 0; i < 100; i++) cursor(document + i); /* uses up its own allowance only */
  int size = atoi(argv[1]);
  on_heap(memset(calloc(size + 1, 1), 'x', size));
  mapped(memset(mmap(0, size + 1, PROT_WRITE | PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 'x', size));
  struct node *nodes = calloc(size, sizeof *nodes);
  for (int i = 1; i < size; i++) nodes[i - 1].next = &nodes[i];
  chain(nodes);
}
EOF
tacit-cc b.c -o b
for size in 256 257 258 4096 70001; do
  for relation in == '!='; do
    printf 'tacit 1\n' > sizes.tacit
    printf "function %s\n  requires size(%s) $relation $size\n" on_heap text mapped text \
      chain 'head[->next].value' >> sizes.tacit
    tacit-cc --tacit-enforce=sizes.tacit --tacit-on-violation=continue b.c -o enforcing
    broken=$([ "$relation" = == ] && echo 0 || echo 3)
    exits $((broken > 0)) tacit check --verbose sizes.tacit -- ./b $size
    [ "$(grep -c 'violated on' out)" = "$broken" ] || fail "$(cat out)"
    exits 0 ./enforcing $size
    [ "$(grep -c 'violated on' out)" = "$broken" ] || fail "$(cat out)"
  done
done

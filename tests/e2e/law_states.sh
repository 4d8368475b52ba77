#!/usr/bin/env bash
# A law is not broken by misuse that the library survives, or by a file that other calls have left.
# One that an odd function breaks is kept without it, and equal objects must have equal sizes.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

echo 'tests-in = .' > tacit.conf
cat > lib.h <<'EOF'
typedef struct node node;
node *leaf(int value);
node *pair(void);
node *trio(void);
node *sealed(void);
void drop(node *n);
int add(node *parent, node *child);
node *take(node *parent, node *child);
node *first(const node *parent);
int count(const node *parent);
int same(const node *a, const node *b);
int touch(void);
EOF
cat > lib.c <<'EOF'
#include "lib.h"
#include <stdio.h>
#include <stdlib.h>
struct node { node *next, *prev, *head, *tail; int value, is_sealed; };
node *leaf(int value) { node *n = calloc(1, sizeof *n); n->value = value; return n; }
node *pair(void) { node *n = leaf(0); add(n, leaf(1)); add(n, leaf(2)); return n; }
node *trio(void) { node *n = pair(); add(n, pair()); return n; }
node *sealed(void) { node *n = leaf(0); n->is_sealed = 1; return n; }
void drop(node *n) {
  for (node *each = n->head, *next; each; each = next) { next = each->next; drop(each); }
  free(n);
}
int add(node *parent, node *child) {
  if (parent == child) return 0;
  if (parent->is_sealed) { drop(child); return 1; }
  child->prev = parent->tail;
  *(parent->tail ? &parent->tail->next : &parent->head) = child;
  parent->tail = child;
  return 1;
}
node *take(node *parent, node *child) {
  *(child->prev ? &child->prev->next : &parent->head) = child->next;
  *(child->next ? &child->next->prev : &parent->tail) = child->prev;
  child->next = child->prev = NULL;
  return child;
}
node *first(const node *parent) { return parent->head; }
int count(const node *parent) {
  int total = 0;
  for (const node *each = parent->head; each; each = each->next) total++;
  return total;
}
int same(const node *a, const node *b) {
  const node *x = a->head, *y = b->head;
  for (; x && y; x = x->next, y = y->next) if (!same(x, y)) return 0;
  return a->value == b->value && (BUG || x == y);
}
int touch(void) {
  FILE *file = fopen("mark", "wx");
  return file != NULL && fclose(file) == 0;
}
EOF
cat > test.c <<'EOF'
#include "lib.h"
int main(void) {
  node *n = trio(), *other = pair(), *lone = leaf(4);
  add(n, n);
  add(n, leaf(3));
  add(other, leaf(5));
  add(lone, leaf(6));
  drop(take(n, first(n)));
  same(n, other);
  drop(n); drop(other); drop(lone); drop(sealed());
}
EOF
build() { tacit-cc --tacit-fuzz -DBUG="$1" -c lib.c test.c && tacit-cc --tacit-fuzz lib.o test.o -o program; }
grows='add(parent, child) ==> count(parent) == orig(count(parent)) + 1'
sizes='same(a, b) ==> count(a) == count(b)'
build 0

# To add a node that has a parent, or to take one from its grandparent, would spoil `count`.
printf 'tacit 3\nlaw without(sealed) ==> %s\n' "$grows" > typed.tacit
search_until "$thousands cases tested 1 of the 1 law: none broken" 0 \
  tacit fuzz --api --laws --time SECONDS --spec typed.tacit -- ./program
printf 'tacit 3\nlaw %s\n' "$grows" > typed.tacit
exits 1 tacit fuzz --api --laws --time 300 --spec typed.tacit --keep found -- ./program
contains out 'sealed()'
printf 'tacit 3\nlaw without(seald) ==> %s\n' "$grows" > typed.tacit
refused "there is no public function 'seald'; did you mean 'sealed'?" \
  tacit fuzz --api --spec typed.tacit -- ./program

find_laws() {
  rm -f "$spec"
  tacit fuzz --api --laws --time "$1" -o "$spec" --keep near -- ./program || return
  cat "$spec"
}
search_until 'same\(a, b\) ==> count\(a\) == count\(b\).*without\(sealed\) ==> add[^#]*\+ 1' 0 find_laws SECONDS

printf 'tacit 3\nlaw touch(); count(leaf(n)) == 0 && touch() == 0\nlaw touch() == 1\n' > typed.tacit
exits 0 tacit fuzz --api --laws --time 1 --spec typed.tacit -- ./program
contains out 'typed.tacit:3: this law broke in the search, but its test passes'

build 1
printf 'tacit 3\nlaw %s\n' "$sizes" > typed.tacit
exits 1 tacit fuzz --api --laws --time 300 --spec typed.tacit --keep found -- ./program
contains out "broken law: $sizes"

# What the search's own loops lose is no leak of the library's.
printf 'tacit 3\ntype node\n  order no_leak()\n' > typed.tacit
search_until '[0-9]{3} runs checked.*none broken' 0 \
  tacit fuzz --api --time SECONDS --spec typed.tacit -- ./program

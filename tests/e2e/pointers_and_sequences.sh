#!/usr/bin/env bash
# Fields through pointers, strings, lengths, heap extents and linked lists.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
#include <string.h>
struct Inner { int depth; struct Deep { int far; } *deep; };
struct Outer { struct Inner *inner; char name[8]; short grid[3]; };
struct Node { int value; struct Node *next; };
int fields(struct Outer *o) { return o->inner->depth; }
int total(const int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }
int third(const int *block) { return block[2]; }
size_t length(const char *s) { return strlen(s); }
int first(struct Node *head) { return head->value; }
int looped(struct Node *head) { return head->value; }
void halve(int v, int *half) { *half = v / 2; }
int main(void) {
  struct Deep deep = {9};
  struct Inner inner = {4, &deep};
  struct Outer outer = {&inner, "abc", {1, 2, 3}};
  fields(&outer);
  int numbers[] = {5, 6, 7, 8}, half;
  total(numbers, 3);
  third(calloc(6, sizeof(int)));
  length("hello");
  struct Node c = {3, 0}, b = {2, &c}, a = {1, &b};
  first(&a);
  c.next = &b;
  looped(&a);
  halve(8, &half);
}
EOF
tacit-cc -O2 a.c -o a
tacit run -- ./a
echo 'tacit 1' > "$spec"
held fields 'o->inner->depth == 4 && o->name == "abc" && o->grid == [1, 2, 3]'
exits 2 tacit why "$spec" fields 'o->inner->deep->far == 9'
held total 'a == [5, 6, 7] && return == sum(a)'
held third 'size(block) == 6'
held length 's == "hello"'
held first 'head[->next].value == [1, 2, 3]'
unknown looped 'size(head[->next]) > 0'
held halve '*half == 4'
unknown halve 'orig(*half) != 1'

tacit-cc -O2 --tacit-depth=3 a.c -o a
tacit run --fresh -- ./a
held fields 'o->inner->deep->far == 9'

#!/usr/bin/env bash
# A program with its own malloc runs as it would, and its extents are unknown.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdio.h>
#include <string.h>
static _Alignas(16) char arena[1 << 20];
static size_t used;
void *malloc(size_t n) { void *p = arena + used; used += (n + 15) & ~15UL; return p; }
void free(void *p) {}
void *calloc(size_t a, size_t b) { return malloc(a * b); }
void *realloc(void *p, size_t n) { return p ? memmove(malloc(n), p, n) : malloc(n); }
struct S { int a; };
int read_it(struct S *s) { return s->a; }
int main(void) {
  struct S *s = malloc(sizeof *s);
  s->a = 4;
  size_t before = used;
  int a = read_it(s);
  printf("%d %zu\n", a, used - before);
}
EOF
same_as_plain tacit-cc -O1 -fno-builtin a.c
echo 'tacit 1' > "$spec"
held read_it 'return == s->a'

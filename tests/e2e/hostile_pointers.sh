#!/usr/bin/env bash
# Bad pointers and unwritten memory are missing, and never crash the program.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
struct S { int a, b; };
struct Flexible { int n; volatile int port; union { int i; char *p; } u; char tail[]; };
#define KEEP __attribute__((noinline))
KEEP int freed(struct S *s) { return s != 0; }
KEEP int wild(struct S *s) { return s != 0; }
KEEP int past(struct S *s) { return s != 0; }
KEEP int guarded(struct S *s) { return s != 0; }
KEEP int dead(struct S *s) { return s != 0; }
KEEP int fresh(struct S *s) { s->a = 1; return 0; }
KEEP int unterminated(const char *s) { return s[0] + s[1]; }
KEEP int too_many(const int *a, int n) { return a[0]; }
KEEP int odd(struct Flexible *f) { return f->n; }
KEEP void fill(char *buffer, size_t size) { snprintf(buffer, size, "filled"); }
KEEP struct S *dangling(void) { struct S deep[999] = {{1, 2}}; struct S *volatile p = deep; return p; }
int main(void) {
  struct S *s = calloc(1, sizeof *s);
  char *page = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(page + 4096, 4096, PROT_NONE);
  memset(page, 'x', 4096);
  errno = EDOM;
  past(s + 1);
  free(s);
  freed(s);
  wild((struct S *)(uintptr_t)0xdead00000000);
  wild((struct S *)(uintptr_t)8);
  guarded((struct S *)(page + 4092));
  dead(dangling());
  fresh(malloc(sizeof *s));
  struct S local;
  fresh(&local);
  unterminated(page + 4090);
  unterminated(memcpy(malloc(3), "abc", 3));
  too_many(calloc(2, sizeof(int)), 100);
  odd(calloc(1, sizeof(struct Flexible)));
  char buffer[32];
  fill(buffer, sizeof buffer);
  printf("%s %d\n", buffer, errno);
  return 7;
}
EOF
for level in -O0 -O2; do
  same_as_plain tacit-cc -w "$level" a.c
  tacit infer --all
  for function in freed wild past guarded dead; do
    unknown "$function" 'requires s->b == 0'
  done
  unknown fresh 'requires s->a == 0'
  unknown fresh 'ensures s->b == 0'
  held fresh 'ensures s->a == 1'
  unknown unterminated 'requires size(s) > 0'
  unknown too_many 'requires all(a[] == 0)'
  held too_many 'requires a[0] == 0'
  unknown fill 'requires size(buffer) < 99'
  held fill 'ensures buffer == "filled"'
  exits 7 tacit run -o again --fresh -- ./subject
  tacit infer --all again -o again.tacit
  cmp "$spec" again.tacit
done

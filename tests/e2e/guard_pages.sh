#!/usr/bin/env bash
# However the program takes a page of a live object away, a probe does not crash on it.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
enum { page = 4096, fixed = MAP_FIXED | MAP_PRIVATE, large = 1 << 20 };
static char in_static[4 * page] __attribute__((aligned(page)));
struct cell { int value; };
int is_set(const char *text, const struct cell *cell) { return text != 0 && cell != 0; }
static long take_away(char *at, char how) {
  switch (how) {
  case 'n': return mmap(at, page, PROT_NONE, fixed | MAP_ANONYMOUS, -1, 0) != at;
  case 'f': return mmap64(at, page, PROT_READ, fixed, fileno(tmpfile()), 0) != at;
  case 'u': return munmap(at, page);
  case 'r': return mremap(at, page, 2 * page, MREMAP_MAYMOVE) == MAP_FAILED;
  case 'k': return pkey_mprotect(at, page, PROT_NONE, -1);
  default: return syscall(SYS_mprotect, at, page, PROT_NONE);
  }
}
int main(int argc, char **argv) {
  char on_stack[4 * page] __attribute__((aligned(page)));
  char *on_heap = aligned_alloc(page, large);
  char *at = page + (*argv[1] == 'h' ? on_heap : *argv[1] == 's' ? on_stack : in_static);
  if (take_away(at, *argv[2]) != 0 || !is_set(at, (struct cell *)at)) _exit(1);
  free(on_heap); /* which unmaps it, guard and all */
  memset(malloc(large), 1, large);
  _exit(0);
}
EOF
for link in -pie -static; do
  tacit-cc $link a.c -o a
  for where in heap stack data; do
    for how in none file unmap remap key call; do
      ./a $where $how
      exits 0 tacit run --fresh -- ./a $where $how
    done
  done
done

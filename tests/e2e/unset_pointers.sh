#!/usr/bin/env bash
# A pointer that was never set costs no system call.
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
#include <sys/syscall.h>
long __real_syscall(long, long, long, long, long, long, long);
static int reads;
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
  reads += number == SYS_process_vm_readv;
  return __real_syscall(number, a, b, c, d, e, f);
}
struct Node { int value; const char *name; struct Node *next; };
int value(struct Node *node) { return node->value; }
int main(void) {
  struct Node *node = malloc(sizeof *node);
  node->value = 1;
  for (int i = 0; i < 1000; i++) value(node);
  return reads > 100;
}
EOF
tacit-cc --tacit-exclude-function=__wrap_syscall -Wl,--wrap=syscall a.c -o a
exits 0 tacit run -- ./a

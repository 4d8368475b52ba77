#!/usr/bin/env bash
# longjmp, signals, variadic exits, deep recursion and tail calls behave as in a plain build.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
static jmp_buf escape;
static volatile sig_atomic_t ticks;
int on_tick(int n) { return n + 1; }
void handler(int number) { ticks = on_tick(ticks); }
void jump(int depth) { char pad[40] = ""; if (depth == 0) longjmp(escape, 1); jump(depth - 1); puts(pad); }
int guarded(int x) { if (setjmp(escape)) return x + 1; jump(5); return 0; }
long deep(long n) { return n == 0 ? 0 : 1 + deep(n - 1); }
int busy(int x) { return x ^ 1; }
int must(int n) { if (n == 0) return 9; __attribute__((musttail)) return must(n - 1); }
void die(int status, const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list);
  va_end(list);
  exit(status);
}
int main(void) {
  signal(SIGALRM, handler);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
  while (ticks < 50) busy(1);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, 0);
  printf("%d %ld %d\n", guarded(4), deep(20000), must(100000));
  die(3, "%s %d %g\n", "bye", 1, 2.5);
}
EOF
echo 'tacit 1' > "$spec"
for level in -O0 -O2; do
  same_as_plain tacit-cc "$level" a.c
  held guarded 'return == 5'
  held deep 'return == n'
  held die 'requires status == 3 && format == "%s %d %g\n"'
done

cat > b.c <<'EOF'
int odd(long n);
__attribute__((noinline)) int even(long n) { if (n == 0) return 1; return odd(n - 1); }
__attribute__((noinline)) int odd(long n) { if (n == 0) return 0; return even(n - 1); }
int main(int argc, char **argv) { return even(50000000L + argc); }
EOF
tacit-cc -O2 b.c -o b
exits 0 ./b

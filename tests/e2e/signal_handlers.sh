#!/usr/bin/env bash
# A handler that interrupts a probe is recorded, and one that jumps out of it stops nothing.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <tacit.h>
enum { ticks = 100 };
static volatile int handled, jumps;
static sigjmp_buf start;
int in_handler(int tick) { return tick; }
int afterwards(int x) { return x; }
__attribute__((noinline)) int busy(const char *text, int n) { return n + handled * 0; }
TACIT_IGNORE static void handle(int number) {
  if (handled == ticks) return;
  in_handler(handled++);
  if (jumps) siglongjmp(start, 1);
}
TACIT_IGNORE int main(int argc, char **argv) {
  static char stack[1 << 16];
  jumps = argv[1][0] == 'j';
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, 0);
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle, .sa_flags = argc > 2 ? SA_ONSTACK : 0}, 0);
  if (sigsetjmp(start, 1) == 0) setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, 0);
  for (volatile int n = 0; handled < ticks; n++) busy("a text that takes a while to record", n);
  afterwards(1);
}
EOF
tacit-cc -O2 a.c -o a
cat > "$spec" <<'EOF'
tacit 1
function in_handler
  ensures return != tick
function afterwards
  ensures return != x
function busy
  ensures return == n
EOF
for how in returns jumps 'returns on-its-own-stack' 'jumps on-its-own-stack'; do
  read -ra words <<< "$how"
  broken 'return != tick' 100 ./a "${words[@]}"
  jq -e '[.runs[].violations[].function] | sort == ["afterwards", "in_handler"]' live.json
done

#!/usr/bin/env bash
# A recorded process finds the signals, descriptors and memory that a plain one finds.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > state.c <<'EOF'
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
int main(void) {
  for (int number = 1; number < SIGRTMIN - 2; number++) {
    struct sigaction action;
    sigaction(number, 0, &action);
    putchar(action.sa_handler == SIG_DFL ? '-' : action.sa_handler == SIG_IGN ? 'i' : 'h');
  }
  printf(" %d", signal(SIGSEGV, SIG_IGN) == SIG_DFL);
  for (int file = 0; file < 100; file++) if (fcntl(file, F_GETFD) >= 0) printf(" %d", file);
  puts("");
}
EOF
tacit-cc state.c -o state
printf 'tacit 1\nfunction main\n  ensures return == 0\n' > "$spec"
[ "$(tacit run -- sh -c './state; :')" = "$(sh -c './state; :')" ]
[ "$(env --ignore-signal=CHLD tacit run -- ./state)" = "$(env --ignore-signal=CHLD ./state)" ]
[ "$(tacit check --format json "$spec" -- ./state 2>&1 > report.json)" = "$(./state)" ]
tacit check --format json "$spec" -- ./state 2>&- | jq -e .runs > /dev/null

cat > limit.c <<'EOF'
#include <stdlib.h>
#include <sys/resource.h>
int main(int argc, char **argv) {
  setrlimit(RLIMIT_AS, &(struct rlimit){400 << 20, 400 << 20});
  void *volatile block = malloc(atol(argv[1]) << 20);
  return block == 0;
}
EOF
tacit-cc limit.c -o limit
exits 0 tacit run -- ./limit 100
lacks out malloc
exits 0 ./limit 390
exits 1 tacit run -- ./limit 390
contains out 'malloc failed in a process whose memory is limited'

# A child that has exited needs no ring, though nobody has waited for it.
cat > zombies.c <<'EOF'
#include <sys/wait.h>
#include <unistd.h>
int job(int n) { return n; }
int main(void) {
  for (int n = 0; n < 1100; n++) {
    const pid_t child = fork();
    if (child == 0) _exit(job(n));
    waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT);
  }
}
EOF
tacit-cc zombies.c -o zombies
printf 'tacit 1\nfunction job\n  ensures return != n\n' > "$spec"
broken 'return != n' 1100 ./zombies

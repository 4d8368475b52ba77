#!/usr/bin/env bash
# What cannot be recorded is counted with its cause, live and in a stored trace.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <fcntl.h>
#include <unistd.h>
int twice(int x) { return 2 * x; }
int forward(int x) { __attribute__((musttail)) return twice(x); }
int main(int argc, char **argv) {
  for (int i = 0; i < 3; i++) forward(i);
  if (argc > 1 && fork() == 0) {
    alarm(60);
    while (access(argv[1], F_OK) == 0) usleep(10000);
  }
}
EOF
tacit-cc a.c -o a
printf 'tacit 1\nfunction twice\n  ensures return == 2 * x\n' > "$spec"
exits 0 tacit check --format json "$spec" -- ./a
jq -e '.losses == [{function: "forward", cause: "it left by a musttail call", calls: 3}]' out

touch stay
exits 0 tacit run -- ./a stay
rm stay
exits 0 tacit check "$spec"
contains out '3 calls of forward went unchecked'
contains out 'a process was still running when the command had ended'

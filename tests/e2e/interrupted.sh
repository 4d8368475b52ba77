#!/usr/bin/env bash
# An interrupt leaves nothing running, and leaves the spec as it was.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
int next(int x) { return x + 1; }
int main(int argc, char **argv) {
  if (argc > 2) setsid(), signal(SIGINT, SIG_IGN), signal(SIGTERM, SIG_IGN);
  fprintf(fopen(argv[1], "w"), "%d\n", getpid());
  fflush(NULL);
  for (int i = 0; i < 600000; i++) next(i), usleep(1000);
}
EOF
tacit-cc a.c -o a
printf 'tacit 1\nfunction next\n  ensures return > x\n' | tee "$spec" > before

is_gone() { ! ps -o stat= -p "$(cat "$1")" | grep -qv Z; }

# interrupt SIGNAL TARGET ARGS...: TARGET is '' for tacit alone, and - for its group, as on a terminal.
interrupt() {
  rm -f daemon child
  env --default-signal setsid tacit "${@:3}" -- bash -c './a daemon deaf & ./a child; exit 1' 2> out &
  await test -s daemon -a -s child
  kill "-$1" -- "$2$!"
  local status=0
  wait $! || status=$?
  [ "$status" = $((128 + $(kill -l "$1"))) ] || fail "status $status: $(cat out)"
  await is_gone daemon
  await is_gone child
  cmp before "$spec"
}
interrupt INT - learn
contains out "stopped by SIGINT; $spec was not written"
interrupt INT '' check "$spec"
contains out 'the check was not finished'
interrupt TERM '' run
held next 'return == x + 1'

#!/usr/bin/env bash
# tacit run passes everything through, survives kills, and keeps to its size limit.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int next(int x) { return x + 1; }
int main(int argc, char **argv) {
  next(1);
  if (!strcmp(argv[1], "kill")) raise(SIGKILL);
  if (!strcmp(argv[1], "orphan")) kill(getppid(), SIGKILL);
  if (!strcmp(argv[1], "echo")) putchar(getchar());
  if (!strcmp(argv[1], "long") || !strcmp(argv[1], "orphan"))
    for (int i = 0; i < 3000000; i++) next(rand());
  puts("done");
  return 5;
}
EOF
tacit-cc -O2 a.c -o a
echo 'tacit 1' > "$spec"
exits 5 ./a plain
[ ! -e .tacit ]
exits 5 tacit run -- ./a echo <<< x
contains out xdone

exits 137 tacit run --fresh -- ./a kill
held next 'return == 2'
{ tacit run --fresh -- ./a orphan || true; } | cat > out
contains out 'done'

exits 5 tacit run --fresh --max-size 1M -- ./a long
contains out 'reached their limit of 1 MiB'
[ "$(du -sk .tacit | cut -f1)" -lt 2600 ]
exits 0 tacit infer
contains out 'not been recorded to the end'

tacit run --fresh -- true 2> out
contains out 'nothing was recorded'
seq 1 24 | exits 123 xargs -P 8 -n1 tacit run -- ./a
[ "$(find .tacit -name '*.trace' | wc -l)" = 24 ]
exits 2 tacit run -- ./absent

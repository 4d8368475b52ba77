#!/usr/bin/env bash
# A call is checked where it ends: in a forked child, in a later run, or after the verdict.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <string.h>
#include <sys/wait.h>
#include <tacit.h>
#include <unistd.h>
static int gate[2];
int echo(const char *how, int ticket) {
  char byte;
  if (!strcmp(how, "fork") && fork() > 0) wait(0);
  if (!strcmp(how, "begin")) tacit_begin_run("later");
  if (!strcmp(how, "late") || !strcmp(how, "orphan")) read(gate[0], &byte, 1);
  return ticket;
}
int main(int argc, char **argv) {
  const char *how = argv[1];
  if (!strcmp(how, "late")) {
    pipe(gate);
    tacit_begin_run("case");
    echo("", 1);
    if (fork() == 0) _exit(echo(how, 2));
    tacit_check_run();
    write(gate[1], "", 1);
    wait(0);
  } else if (!strcmp(how, "orphan")) {
    pipe(gate);
    if (fork() == 0) close(gate[1]), echo(how, 1); // the read ends when the parent has
  } else {
    for (int i = 0; i < 3; i++) echo(how, i);
  }
}
EOF
tacit-cc -w -O2 a.c -o a
printf 'tacit 1\nfunction echo\n  ensures return != ticket\n' > "$spec"
broken 'return != ticket' 14 ./a fork
broken 'return != ticket' 3 ./a begin
broken 'return != ticket' 2 ./a late
broken 'return != ticket' 1 ./a orphan

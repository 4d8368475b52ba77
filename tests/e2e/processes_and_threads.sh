#!/usr/bin/env bash
# Threads and forked children belong to their run, and exec begins another.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int in_thread(int x) { return x + 1; }
int in_child(int x) { return x + 2; }
int after_exec(int x) { return x + 3; }
void *work(void *unused) { for (int i = 0; i < 50000; i++) in_thread(i); return 0; }
int main(int argc, char **argv) {
  if (argc > 1) return after_exec(1);
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
  int status;
  if (fork() == 0) {
    for (int fd = 0; fd < 1024; fd++) close(fd);
    chdir("/");
    in_child(1);
    abort();
  }
  wait(&status);
  printf("%d\n", WTERMSIG(status));
  fflush(stdout);
  execl(argv[0], argv[0], "again", (char *)0);
}
EOF
same_as_plain tacit-cc -w -O2 -pthread a.c
cat > "$spec" <<'EOF'
tacit 1
function in_thread
  ensures return == x
function in_child
  ensures return == x
function after_exec
  ensures return == x
EOF
exits 1 tacit check --format json "$spec"
jq -e '[.runs[] | [.violations[] | [.function, .count]]] == [[["in_thread", 200000], ["in_child", 1]], [["after_exec", 1]]]' out
tacit infer -o learned.tacit
contains learned.tacit 'return == x + 1'

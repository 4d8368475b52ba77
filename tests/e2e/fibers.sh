#!/usr/bin/env bash
# An exit finds its entry after a switch of fibers, in the same thread or in another.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <pthread.h>
#include <stdlib.h>
#include <ucontext.h>
enum { count = 5, calls = 40 };
static ucontext_t home, fibers[count];
struct Pair { int left, right; };
static struct Pair pairs[count];
int peek(struct Pair *pair) { return pair->left; }
int advance(struct Pair *pair, int ticket) {
  pair->left++;
  swapcontext(&fibers[ticket / 1000], &home);
  peek(pair);
  pair->right++;
  return ticket;
}
void life(int id) { for (int i = 0; i < calls; i++) advance(&pairs[id], 1000 * id + i); }
void *turn(void *fiber) { swapcontext(&home, fiber); return 0; }
int main(int argc, char **argv) {
  for (int id = 0; id < count; id++) {
    getcontext(&fibers[id]);
    fibers[id].uc_stack = (stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
    fibers[id].uc_link = &home;
    makecontext(&fibers[id], (void (*)(void))life, 1, id);
  }
  for (int i = 0; i < count * (calls + 1); i++) {
    pthread_t thread;
    if (argc == 1) turn(&fibers[i % count]);
    else pthread_create(&thread, 0, turn, &fibers[i % count]), pthread_join(thread, 0);
  }
}
EOF
tacit-cc -O2 -pthread a.c -o a

# The first line is broken only by an exit that has its own entry's values.
cat > "$spec" <<'EOF'
tacit 1
function advance
  ensures return != ticket
  ensures pair->right == orig(pair->right) + 1
type Pair
  invariant left == right
EOF
broken 'return != ticket' 200 ./a
broken 'pair->right == orig(pair->right) + 1' 0 ./a
broken 'left == right' 0 ./a
broken 'return != ticket' 200 ./a on-threads
broken 'left == right' 0 ./a on-threads

printf 'tacit 1\nfunction peek\n  ensures return < 40\n' > "$spec"
broken 'return < 40' 5 ./a on-threads
jq -e '.runs[0].violations[0].callers[:2] == ["advance at a.c:12", "life at a.c:16"]' live.json
exits 0 tacit infer -o learned.tacit

# A timer may switch fibers in the middle of a probe.
cat > timer.c <<'EOF'
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <tacit.h>
#include <ucontext.h>
enum { count = 3 };
static ucontext_t fibers[count];
static volatile int running, finished;
__attribute__((noinline)) int echo(int ticket) { return ticket; }
TACIT_IGNORE static void preempt(int number) {
  const int former = running;
  running = (former + 1) % count;
  swapcontext(&fibers[former], &fibers[running]);
}
TACIT_IGNORE static void life(void) {
  sigprocmask(SIG_SETMASK, &(sigset_t){0}, 0);
  for (volatile int i = 0; i < 100000; i++) echo(i);
  __sync_fetch_and_add(&finished, 1);
  while (finished < count) {}
  _Exit(0);
}
TACIT_IGNORE int main(void) {
  for (int id = 1; id < count; id++) {
    getcontext(&fibers[id]);
    sigfillset(&fibers[id].uc_sigmask);
    fibers[id].uc_stack = (stack_t){.ss_sp = malloc(1 << 18), .ss_size = 1 << 18};
    makecontext(&fibers[id], life, 0);
  }
  signal(SIGALRM, preempt);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
  life();
}
EOF
tacit-cc -O2 timer.c -o timer
printf 'tacit 1\nfunction echo\n  ensures return != ticket\n' > "$spec"
broken 'return != ticket' 300000 ./timer

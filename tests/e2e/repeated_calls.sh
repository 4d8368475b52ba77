#!/usr/bin/env bash
# Calls that repeat stay in the program, and yet `learn` and `check` say what they do of a whole trace.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > hot.cc <<'END'
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

struct Range { int low, high; };
int width(const Range* range) { return range->high - range->low; }
void shift(Range* range, int by) {
  range->low += by; // the range is upside down while `width` sees it
  width(range);
  range->high += by;
}
int same(const int* a, const int* b) { return a == b; }
int has(const std::vector<int*>& all, int* one) { return all[0] == one || all[1] == one; }
int leaf(int x) { return x + 1; }
int middle(int x) { return leaf(x) * 0; }
int outer(int x) { return middle(x % 3) + middle(x == 4000 ? 99 : 1); }
int idle(int x) {
  if (x == 3000) return 1;
  return 0;
}

const char* way;
jmp_buf back;
ucontext_t fibers[2];
int risky(int x) {
  if (x == 7 && !strcmp(way, "jump")) longjmp(back, 1);
  if (x == 7 && !strcmp(way, "throw")) throw 1;
  if (x == 7 && !strcmp(way, "fiber")) swapcontext(&fibers[1], &fibers[0]);
  if (x == 7 && !strcmp(way, "fork") && fork() != 0) wait(nullptr);
  if (x == 7 && !strcmp(way, "kill")) raise(SIGKILL);
  if (x == 7 && !strcmp(way, "exec")) execl("/bin/true", "true", nullptr);
  return 0;
}
void work() {
  for (volatile int i = 0; i < 3000; i = i + 1) {
    try {
      if (!setjmp(back)) risky(i == 2000 ? 7 : i % 3);
    } catch (int) {}
  }
}
void* in_thread(void*) { return work(), nullptr; }

int main(int argc, char** argv) {
  way = argv[1];
  if (!strcmp(way, "plain")) {
    srand(atoi(argv[2]));
    std::vector<int> cells(8);
    Range range{0, 3};
    for (int i = 0; i < 5000; ++i) {
      int* cell = &cells[rand() % 6];
      range = {0, 3};
      shift(&range, 5), outer(i), idle(i);
      same(cell, i == 4500 ? cell : cell + 1);
      has({cell, cell + 1}, i == 4600 ? cell + 2 : cell + rand() % 2);
    }
    range = {3, 0};
    width(&range);
  } else if (!strcmp(way, "many")) {
    for (int i = 0; i < 600000; ++i) outer(10000 + i / 3 % 100000);
  } else if (!strcmp(way, "alone")) { // with tacit stopped, a full ring would never drain
    outer(0), alarm(60), kill(getppid(), SIGSTOP);
    signal(SIGALRM, [](int) { kill(getppid(), SIGCONT), _exit(9); });
    for (int i = 0; i < 1000000; ++i) outer(i % 5);
    kill(getppid(), SIGCONT);
  } else if (!strcmp(way, "threads")) {
    pthread_t threads[3];
    for (pthread_t& each : threads) pthread_create(&each, nullptr, in_thread, nullptr);
    for (pthread_t each : threads) pthread_join(each, nullptr);
  } else if (!strcmp(way, "fiber")) {
    static char stack[1 << 20];
    getcontext(&fibers[1]);
    fibers[1].uc_stack = {stack, 0, sizeof stack};
    fibers[1].uc_link = &fibers[0];
    makecontext(&fibers[1], work, 0);
    swapcontext(&fibers[0], &fibers[1]);
    risky(1);
    swapcontext(&fibers[0], &fibers[1]);
  } else {
    work();
  }
}
END
tacit-c++ -pthread hot.cc -o hot
cat > "$spec" <<'END'
tacit 3
type Range
  invariant low <= high
function same
  ensures a != b
function has
  ensures return == 1
function leaf
  requires x < 50
  requires x != 2
function outer
  requires x % 10 != 9
function risky
  requires x != 7
  requires x != 1
  ensures orig(x) != 2
END

# agrees CMD...: on the counts, the first violations with their callers, and the coverage.
agrees() {
  local facts='[.reached, [.runs[].violations[] | del(.values)]]'
  tacit run --fresh -- "$@" || true
  keep_report stored.json tacit check --format json "$spec"
  keep_report live.json tacit check --format json "$spec" -- "$@"
  diff <(jq "$facts" stored.json) <(jq "$facts" live.json) || fail "they differ on: $*"
}
count_of() { jq --arg text "$1" '[.runs[].violations[] | select(.text == $text).count] | add' live.json; }

for seed in 1 2 3; do
  agrees ./hot plain $seed
  for line in 'a != b' 'return == 1' 'x < 50'; do [ "$(count_of "$line")" = 1 ]; done
  [ "$(count_of 'low <= high')" = 2 ] # on the way into and out of the last call
  [ "$(count_of 'x != 2')" = 1666 ]
done
for way in jump throw fiber fork kill exec; do
  agrees ./hot $way
  [ "$(count_of 'x != 7')" = 1 ]
done
agrees ./hot many
[ "$(count_of 'x % 10 != 9')" = 60000 ]
broken 'x != 1' 3000 ./hot threads

keep_report live.json tacit check --format json "$spec" -- ./hot alone
[ "$(count_of 'x != 2')" = 200000 ]

cat > corners.cc <<'END'
#include <algorithm>
#include <cstdlib>
#include <fcntl.h>
#include <tacit.h>
#include <unistd.h>
struct Range {
  int low, high;
  bool operator<(const Range& other) const { return low < other.low; }
  int least() const { return std::min(*this, *this).low; }
  void shift() {
    low += 9;
    tacit_begin_run("inner"), Range{0, 1}.least(), tacit_end_run();
    for (int i = 0; i < 300; ++i) *this < *this;
    high += 9;
  }
};
int ticks;
void tick() { ticks = 1; }
int twice(int x) { return 2 * x; }
int half(int y) { return y < 200 ? y / 2 : 0; }
void retired() {}
void serve(int x) { while (x == 7) creat("waiting", 0600), pause(); }
int main(int, char** argv) {
  switch (atoi(argv[1])) {
  case 1: // a counted call comes between the last two
    for (int i = 0; i < 99; ++i) tick(), half(twice(i));
    half((twice(111), tick(), 222));
    break;
  case 2:
    Range{0, 3}.shift();
    break;
  case 3: // a library calls back from an accessor
    for (int i = 0; i < 300; ++i) Range{i / 299 * 50, 60}.least(), retired();
    break;
  case 4:
    for (int i = 0; i < 300; ++i) serve(i % 2);
    serve(7);
  }
}
END
tacit-c++ -w corners.cc -o corners
cat > "$spec" <<'END'
tacit 3
type Range
  invariant low <= high
function Range::operator<
  requires low < 50
function half
  relation inverse(twice)
function retired
  requires false
function serve
  requires x != 7
END
for corner in 1 2 3; do agrees ./corners $corner; done
[ "$(count_of false)" = 300 ]
# A process that outlives the command has made the call all the same.
# shellcheck disable=SC2016
exits 1 tacit check "$spec" -- sh -c './corners 4 > /dev/null 2>&1 & echo $! > pid; until [ -e waiting ]; do sleep 0.01; done'
kill "$(cat pid)"
contains out 'x != 7'

# The rules of order hear of the calls that are only counted.
cat > doors.c <<'END'
#include <stdlib.h>
struct Door { int id; };
struct Door *build(void) { return calloc(1, sizeof(struct Door)); }
void unlock(struct Door *door) {}
void pass(struct Door *door) {}
void demolish(struct Door *door) { free(door); }
int main(int argc, char **argv) {
  for (int i = 0; i < 3000 + atoi(argv[1]); i++) {
    struct Door *door = build();
    unlock(door);
    pass(door);
    if (argc < 3 || i != 2500) demolish(door);
  }
}
END
tacit-cc doors.c -o doors
rm "$spec"
learn 60 ./doors
seq 60 | tacit learn -o live.tacit -- xargs -n1 ./doors > /dev/null
cmp "$spec" live.tacit
exits 0 tacit check "$spec" -- ./doors 1
exits 1 tacit check "$spec" -- ./doors 1 careless
contains out 'no_leak()'
contains out 'main at doors.c:9'

# An accessor records only the private fields that it reads. Anyone may change a public one.
cat > pair.cc <<'END'
class Pair {
  int first_ = 1, second_ = 2;
public:
  int open = 3;
  int first() const { return first_; }
  void swap() { int old = first_; first_ = second_, second_ = old; }
};
int main() { Pair pair; pair.swap(); return pair.first() - 2; }
END
echo '[{"directory": "'"$PWD"'", "file": "pair.cc", "command": "c++ -c pair.cc"}]' > compile_commands.json
exits 0 tacit points pair.cc
sed -n '/Pair::first/,/Pair::swap/p' out > accessor
contains accessor 'on request: second_'
exits 1 grep 'on request.*open' accessor

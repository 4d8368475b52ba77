#!/usr/bin/env bash
# `check` tells in the program which calls get the same verdicts, and sends one of each kind.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

# agrees CMD...: on the lines that were tested, and on the count and the first violation of each.
agrees() {
  local facts='[.exercised, [.runs[].violations[] | del(.values)]]'
  tacit run --fresh -- "$@"
  keep_report stored.json tacit check --format json "$spec"
  keep_report live.json tacit check --format json "$spec" -- "$@"
  diff <(jq "$facts" stored.json) <(jq "$facts" live.json) || fail "they differ on: $*: $(cat "$spec")"
}

# The values crowd around 0, around each other and at the ends of their types.
cat > mixed.c <<'END'
#include <stdint.h>
#include <stdlib.h>
struct Cell { int8_t tiny; uint16_t small; int32_t plain; uint64_t huge; signed bits : 5; char *name; };
static uint64_t draw(void) {
  const uint64_t centres[] = {0, 0, 0, 1 << 7, 1 << 15, 1u << 31, 1ull << 63, (uint64_t)rand() * rand()};
  return centres[rand() % 8] + rand() % 5 - 2;
}
int64_t change(struct Cell *cell, int64_t wide, uint32_t step) {
  cell->tiny += step % 2, cell->small += 1, cell->plain ^= step % 4, cell->huge -= step % 3, cell->bits ^= 1;
  return cell->name[0] != 0 ? wide : wide / 2;
}
int64_t inspect(const struct Cell *cell, int64_t wide, uint32_t step) {
  return step % 2 && cell->name[0] ? cell->tiny + cell->small + cell->bits : wide ^ cell->plain ^ cell->huge;
}
int main(int argc, char **argv) {
  char *names[] = {"", "a", "ab", "ba", "abc"};
  srand(atoi(argv[1]));
  for (int i = 0; i < 4000; ++i) {
    struct Cell cell = {draw(), draw(), draw(), draw(), draw(), names[rand() % 5]};
    inspect(&cell, draw(), draw());
    change(&cell, draw(), draw());
  }
}
END
tacit-cc mixed.c -o mixed

add_one_of() { local all=("$@"); line+=${all[RANDOM % $#]}; }
add_term() {
  add_one_of 'cell->tiny' 'cell->small' 'cell->plain' 'cell->huge' 'cell->bits' 'size(cell->name)' wide step return \
    'orig(cell->plain)' 'orig(cell->huge)' 'orig(cell->tiny)' 'cell->name[0]' 'abs(wide)' 'step % 3'
}
add_comparison() {
  add_one_of '' '' '' '2 * ' '-'
  add_term
  if ((RANDOM % 2)); then add_one_of ' + ' ' - '; add_term; fi
  add_one_of ' < ' ' <= ' ' == ' ' != ' ' >= ' ' > '
  if ((RANDOM % 2)); then add_term; line+=' + '; fi
  add_one_of 0 0 1 2 127 32768 9223372036854775807
}
# A few lines at a time, since the more lines there are, the fewer calls are alike.
for seed in $(seq 12); do
  RANDOM=$seed
  echo 'tacit 3' > "$spec"
  for function in change inspect; do
    echo "function $function" >> "$spec"
    for _ in 1 2; do
      line=''
      add_comparison
      if ((RANDOM % 2)); then add_one_of ' ==> ' ' || ' ' && '; add_comparison; fi
      echo "  ensures $line" >> "$spec"
    done
  done
  agrees ./mixed "$seed"
  jq -e '[.runs[].violations[].count] | add > 100' live.json > /dev/null
done

# No two calls have the same values, and tacit is stopped: a full ring would never drain.
cat > counting.c <<'END'
#include <signal.h>
#include <unistd.h>
struct Tally { long count, sum; };
void add(struct Tally *tally, long value) { tally->count += 1 + (value == 777777), tally->sum += value; }
static void give_up(int signal) { kill(getppid(), SIGCONT), _exit(9); }
int main(void) {
  struct Tally tally = {0, 0};
  signal(SIGALRM, give_up), alarm(60);
  for (long value = 0; value < 1000000; ++value) {
    add(&tally, value);
    if (value == 0) kill(getppid(), SIGSTOP);
  }
  kill(getppid(), SIGCONT);
}
END
tacit-cc counting.c -o counting
cat > "$spec" <<'END'
tacit 3
function add
  ensures tally->count == orig(tally->count) + 1
  ensures tally->sum == orig(tally->sum) + value
END
exits 1 tacit check "$spec" -- ./counting
contains out 'orig(tally->count) = 777777'
contains out 'main at counting.c:10'
lacks out 'status 9'

# What a function cannot have changed is not read again at its exit. These functions only seem pure.
cat > seeming.cc <<'END'
#include <csignal>
#include <unistd.h>
struct Box { int value; mutable int uses; };
int odd(const Box* box, int n);
int even(const Box* box, int n) { return n == 0 ? box->uses * 0 : odd(box, n - 1); }
int late;
int odd(const Box* box, int n) { return n == 0 ? (box->uses += late) * 0 : even(box, n - 1); }
void bump(int* cell) { *cell += late; }
int through(Box* box) { int* cell = &box->value; bump(cell); return box->value * 0; }
struct Mail { int letter; };
Mail post;
int wait_for(const Mail* mail) { while (__atomic_load_n(&mail->letter, __ATOMIC_SEQ_CST) == 0) {} return mail->letter * 0; }
int main() {
  signal(SIGALRM, [](int) { post.letter = 1 + late; });
  for (int i = 0; i < 300; ++i) {
    late = i == 250;
    Box box{0, 0};
    even(&box, 1);
    through(&box);
    post.letter = 0, ualarm(500, 0);
    wait_for(&post);
  }
}
END
tacit-c++ seeming.cc -o seeming
cat > "$spec" <<'END'
tacit 3
function even
  ensures box->uses == orig(box->uses)
function through
  ensures box->value == orig(box->value)
function wait_for
  ensures mail->letter <= orig(mail->letter) + 1
END
broken 'box->uses == orig(box->uses)' 1 ./seeming
broken 'box->value == orig(box->value)' 1 ./seeming
broken 'mail->letter <= orig(mail->letter) + 1' 1 ./seeming

# A size that is not known tests nothing, and so is not like one that is too small.
cat > long.c <<'END'
#include <stdlib.h>
#include <string.h>
int first(const char *text) { return text[0]; }
static char *filled(size_t size) { return memset(calloc(size + 1, 1), 'x', size); }
int main(void) {
  char *huge = filled(40000000), *large = filled(6000), *small = filled(3000);
  for (int i = 0; i < 100; ++i) first(large);
  first(huge);
  for (int i = 0; i < 100000; ++i) first(small);
}
END
tacit-cc long.c -o long
printf 'tacit 3\nfunction first\n  requires size(text) > 5000\n' > "$spec"
exits 1 tacit check "$spec" -- ./long

# `learn` says where a line that it must keep was broken.
printf 'tacit 3\nfunction add\n  requires value != 5000\n' > "$spec"
sed -i '/SIGSTOP/d; s/1000000/9000/' counting.c
tacit-cc counting.c -o counting
tacit learn -o "$spec" -- ./counting > out 2>&1 || true
contains out 'from main at counting.c:10'

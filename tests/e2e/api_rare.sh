#!/usr/bin/env bash
# compare --api finds what needs a variadic function, an allocation that fails or a long input. It
# allows a change to allocate otherwise, and to differ on calls that the base's spec forbids.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
RANDOM=11
bits=$((9 + RANDOM % 3))
enter_new_repository project
cat > memo.h <<'EOF'
typedef struct memo memo;
memo *memo_new(void);
void memo_free(memo *m);
int memo_set(memo *m, const char *text);
const char *memo_text(const memo *m);
void memo_open(memo *m);
int memo_read(memo *m);
int memo_half(int number);
int memo_commas(const char *text);
int memo_weigh(const char *format, ...);
EOF
cat > memo.c <<'EOF'
#include "memo.h"
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
struct memo { char *text; int is_open, reads; };
memo *memo_new(void) { return calloc(1, sizeof(memo)); }
void memo_free(memo *m) { free(m->text); free(m); }
int memo_set(memo *m, const char *text) {
  char *copy = strdup(text);
  if (!copy) return 0;
  free(m->text);
  m->text = copy;
  return 1;
}
const char *memo_text(const memo *m) { return m->text; }
void memo_open(memo *m) { m->is_open = 1; }
int memo_read(memo *m) { m->reads++; return m->is_open ? 7 : 0; }
int memo_half(int number) { return number / 2; }
int memo_commas(const char *text) {
  int count = 0;
  for (; *text; text++) count += *text == ',';
  return count;
}
int memo_weigh(const char *format, ...) {
  va_list values;
  va_start(values, format);
  int weight = 0, had_text = 0;
  for (; *format; format++) {
    if (*format == 's') weight += (int)strlen(va_arg(values, const char *)), had_text = 1;
    if (*format == 'l') weight += va_arg(values, long) > 0;
  }
  va_end(values);
  return weight;
}
EOF
cat > test.c <<'EOF'
#include "memo.h"
int main(void) {
  memo *m = memo_new();
  memo_open(m);
  int sum = memo_set(m, "a") + memo_read(m) + memo_half(4) + memo_commas("a,b");
  sum += memo_weigh("[s]", "ab") + memo_weigh("[l]", 5L);
  memo_free(m);
  return sum != 14;
}
EOF
cat > memo.tacit <<EOF
$(head -n 1 "$root/tests/formats/version-3.tacit")

type memo
  order      only_after(memo_read, memo_open)

function memo_half(int number)
  requires   number >= 0
EOF
# The spec of another program in the repository is of no concern.
printf 'tacit 3\ntype memos\n  invariant  width > 0\nfunction memo_halve(int n)\n  requires   n > 0\n' > other.tacit
commit_all 'A memo'
cp memo.c ../old.c
cd ..
# shellcheck disable=SC2016
compare() { env -C project tacit compare HEAD --api "$@" -- sh -c '$CC memo.c test.c -o test && ./test'; }
change() { git -C project checkout -q . && sed -i "$@" project/memo.c; }
passes() {
  gcc -std=gnu99 -Wall -Wno-unused -Werror -I project "$1" "$2" -o plain || fail "it does not build: $(cat "$2")"
  { ./plain; } 2> /dev/null
}

# No test has a number after a text, and the code compares with no constant where the count wraps.
change -e '/if (!copy) return 0/d' -e 's/long) > 0;/long) > 0 \&\& !had_text;/' \
  -e "s/count += \*text == ','/count = (count + (*text == ',')) % (1 << $bits)/"
exits 1 compare --time 300 --keep "$work/found"
contains out 'memo_set gives another result if an allocation fails'
for name in memo_set memo_weigh memo_commas; do
  passes old.c "found/test_$name.c" || fail "it fails on the base: $(cat "found/test_$name.c")"
  if passes project/memo.c "found/test_$name.c"; then fail "it passes: $(cat "found/test_$name.c")"; fi
done

change -e 's/  char \*copy = strdup(text);/  char *spare = malloc(9); if (!spare) return 0; free(spare);\n&/' \
  -e 's|number / 2|number >> 1|' -e 's/is_open ? 7 : 0/is_open ? 7 : -1/'
search_until 'calls that these lines forbid: memo.tacit:[47]' 0 compare --time SECONDS

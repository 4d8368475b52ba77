#!/usr/bin/env bash
# Compiled-in checks test strings, lists and fields of arrays where they lie, and still agree with
# tacit check. They read nothing for a line whose premise is not met.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > subject.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
struct node { struct node *next; short key; };
struct pair { signed char low; unsigned high; };
struct note { const char *text; int mark; };
void edit(char *text, const char *other, struct node *list, struct pair *pairs, int n, int total) {
  if (text != NULL && other != NULL && rand() % 2 && text[0] == 'a') text[0] = other[0];
  for (struct node *each = list; each != NULL && rand() % 4 == 0; each = each->next) each->key = 1;
  if (n > 0 && rand() % 2) pairs[n - 1].low = pairs[0].high;
}
int peek(struct note *note) { return note->mark + (note->text != NULL && note->text[0] == 'a'); }
static void *take(size_t bytes, char *on_stack) {
  const int place = rand() % 3;
  return place == 0 ? malloc(bytes) : place == 1 ? on_stack : mmap(0, bytes, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
static char *some_text(char *on_stack) {
  const int kind = rand() % 12;
  char *text = kind == 0 ? NULL : take(400, on_stack);
  if (kind == 1) memset(text, 'a', 300), text[300] = 0;
  if (kind > 2) strcpy(text, (const char *[]){"", "a", "ab", "ba", "a\1", "a\xC2\xBE", "ab\t"}[rand() % 7]);
  return text;
}
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  _Alignas(16) char room[3][5000];
  char *text = some_text(room[0]), *other = rand() % 5 ? some_text(room[1]) : text;
  const int count = (int[]){0, 1, 2, 3, 64, 65, 200, 300}[rand() % 8], step = rand() % 3 - 1;
  struct node *nodes = take((count + 1) * sizeof *nodes, room[2]), *list = NULL;
  int total = 0;
  for (int i = 0; i < count; i++) nodes[i] = (struct node){list, step * i}, list = nodes + i, total += step * i;
  if (count > 2 && rand() % 6 == 0) nodes[0].next = nodes + 1;
  struct pair pairs[3];
  for (int i = 0; i < 3; i++) pairs[i] = (struct pair){rand() % 3 - 1, rand() % 3 - 1};
  edit(text, other, list, pairs, rand() % 4, total);
  if (text != NULL && strnlen(text, 400) < 400) peek(&(struct note){text, rand() % 2});
  if (argc > 2) {
    FILE *file = tmpfile();
    fputs("ab", file), fflush(file);
    const char *mapped = mmap(0, 3, PROT_READ, MAP_SHARED, fileno(file), 0);
    for (int i = 0; i < 500; i++) peek(&(struct note){mapped, atoi(argv[2])});
  }
}
EOF
cat > "$spec" <<'EOF'
tacit 1
type note
  invariant mark == 1 ==> size(text) > 1
function peek
  ensures unchanged(note->mark)
  ensures note->mark == 1 ==> return == 1
function edit
  requires printable(text)
  requires text[] == other[]
  requires text[] != other[]
  requires prefix(text, other)
  requires prefix("ab", text)
  requires reversed(text, other)
  requires subsequence(other, text)
  requires sorted(text)
  requires size(text) < 200
  requires n == 2 ==> size(other) > 1
  requires n == 2 ==> 'b' in other
  requires sorted(list[->next].key)
  requires descending(list[->next].key)
  requires distinct(list[->next].key)
  requires sum(list[->next].key) != total
  requires size(list[->next]) < 65
  requires pairs[].low == pairs[].high
  requires reversed(pairs[].low, pairs[].high)
  requires sorted(pairs[].high)
  requires subset(pairs[].low, list[->next].key)
  ensures unchanged(text[])
  ensures unchanged(list[->next].key)
  ensures unchanged(pairs[].low)
  ensures n > 1 ==> orig(text[]) == other[]
EOF
tacit-cc subject.c -o recorded
seq 1 150 | tacit run -- xargs -n1 ./recorded
exits 1 tacit check --format json "$spec"
jq -r '.runs[] | .command[1] as $seed | .violations[] | "\($seed) \(.spec_line)"' out | sort -u > expected
[ "$(cut -d' ' -f2 expected | sort -u | wc -l)" = 26 ] || fail "every line but one should break: $(cut -d' ' -f2 expected | sort -nu | xargs)"
held edit 'requires size(list[->next]) == 200 ==> sum(list[->next].key) == total'

for level in -O0 -O2; do
  tacit-cc $level -fverify-intermediate-code --tacit-enforce="$spec" --tacit-on-violation=continue subject.c -o enforcing
  for seed in $(seq 1 150); do
    ./enforcing "$seed" 2>&1 | sed -n "s/^  written at .*:/$seed /p"
  done | sort -u > found
  diff expected found || fail "at $level, these seeds and lines differ"
done

# Each read of a mapped file is a system call. `peek` writes nothing, so its entry's reads are all.
reads() {
  strace -qq -e process_vm_readv -o calls ./enforcing 1 "$1" 2> /dev/null
  grep -c 'iov_base="ab' calls || true
}
[ "$(reads 0)" = 0 ] || fail "$(reads 0) reads for a premise that is not met"
[ "$(reads 1)" = 1000 ] || fail "$(reads 1) reads, and not one for the end of each text and one for its bytes"

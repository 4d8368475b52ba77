#!/usr/bin/env bash
# A function is described by what it touches, and one line says what it may modify.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
struct reader { const char *text; int size, depth, lines, colour, weight; };
static void deepen(struct reader *r, int by) { r->depth += by; }
int opens(struct reader *r, int at) {
  int end = at;
  while (end < r->size && r->text[end] == '(') end++;
  deepen(r, end - at);
#ifdef MEDDLE
  r->colour++;
#endif
  return end;
}
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  int size = 5000 + rand() % 5000;
  char *text = malloc(size);
  for (int i = 0; i < size; i++) text[i] = "(((ab)cd"[rand() % 8];
  struct reader r = {text, size, 0, 7, rand() % 9, 3};
  for (int i = 0, at; i < 60; i++)
    if (text[at = rand() % size] == '(') opens(&r, at);
}
EOF
tacit-cc a.c -o a
learn 60 ./a
states opens "requires r->text[at] == '('"
states opens 'r->depth == orig(r->depth) + return - at'
contains "$spec" 'modifies   r->depth '
lacks "$spec" colour
lacks "$spec" weight
lacks "$spec" argv

# Learning live records less, and gives the same lines.
seq 60 | tacit learn -o live.tacit -- xargs -n1 ./a
diff <(tacit show --format json "$spec" | jq '.invariants[].text') <(tacit show --format json live.tacit | jq '.invariants[].text')

# What is outside the footprint is still there for a line that names it.
printf 'tacit 2\nfunction opens\n  requires r->weight == 4\n' > own.tacit
exits 1 tacit check own.tacit -- ./a 1
contains out 'r->weight = 3'

tacit-cc -DMEDDLE a.c -o a
exits 1 tacit check "$spec" -- ./a 1
contains out 'modifies(r->depth)'
contains out 'r->colour'

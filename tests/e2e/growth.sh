#!/usr/bin/env bash
# What holds only of small inputs is not enforced. The constants are drawn by seed.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
#include <string.h>
struct text { const char *bytes; int size, depth, *starts, count, room; };
struct line { int beg, end, indent; };
struct tree { int count; struct tree *parent, *next; };

/* LIMIT is the longest word here, and by chance the longest text of the tests too. */
int end_of_word(const struct text *t, int at, int *length) {
  int end = at;
  while (end < t->size && t->bytes[end] == 'w' && end - at < LIMIT) end++;
  *length = end - at;
  return end;
}
/* In the tests, each mark is followed by as many spaces. */
void read_line(struct text *t, int beg, struct line *line) {
  int at = beg, depth = 0;
  for (; t->bytes[at] == '>'; depth++)
    for (at++; t->bytes[at] == '.';) at++;
  t->depth = depth;
  line->indent = strspn(t->bytes + at, " ");
  line->beg = at + line->indent;
  line->end = line->beg + strspn(t->bytes + line->beg, "w");
  while (line->end > line->beg && t->bytes[line->end - 1] == ' ') line->end--;
}
void remember(struct text *t, int start) {
  if (t->count >= t->room) {
    t->room = t->room == 0 ? LIMIT : 2 * t->room;
    t->starts = realloc(t->starts, t->room * sizeof(int));
  }
  t->starts[t->count++] = start;
}
/* In the tests, the parent has gained most of its siblings. */
void count_in(struct tree *leaf) {
  for (struct tree *sibling = leaf->parent; sibling != NULL; sibling = sibling->next)
    leaf->count += sibling->count > 1;
  leaf->parent->count++;
}

int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  int is_real = argc > 2, size = 0;
  static char bytes[1 << 16];
  for (int lines = is_real ? 300 : 2 + rand() % 12; lines > 0; lines--) {
    if (!is_real && size > LIMIT - 26) {
      while (size < LIMIT) bytes[size++] = 'w';
      break;
    }
    for (int marks = rand() % 4; marks > 0; marks--)
      for (int i = 0, dots = is_real ? rand() % 4 : DOTS; i <= dots; i++) bytes[size++] = i ? '.' : '>';
    for (int i = rand() % 4; i > 0; i--) bytes[size++] = ' ';
    for (int i = 1 + rand() % 9; i > 0; i--) bytes[size++] = 'w';
    bytes[size++] = '\n';
  }
  struct text t = {bytes, size};
  struct line line = {0, -1, 0};
  for (int at = 0, length; at < size; at = line.end + 1) {
    if (is_real) line.end = rand();
    read_line(&t, at, &line);
    end_of_word(&t, line.beg, &length);
    remember(&t, at);
  }
  for (int turn = 0; turn < 4; turn++) {
    struct tree row[4] = {{9 + rand() % 20}}, leaf = {0, row};
    for (int i = 1; i < 4; i++) row[i - 1].next = &row[i], row[i].count = rand() % (is_real ? 99 : 10);
    count_in(&leaf);
  }
}
EOF
RANDOM=11
for _ in 1 2 3; do
  limit=$((48 + 8 * (RANDOM % 5))) dots=$((1 + RANDOM % 3))
  tacit-cc -DLIMIT="$limit" -DDOTS="$dots" a.c -o a
  rm -f "$spec"
  learn 100 ./a
  exits 0 tacit check "$spec" -- sh -c 'for seed in 1 2 3; do ./a "$seed" real; done'
  states end_of_word '*length == return - at'
  states remember 't->count == orig(t->count) + 1'

  why_not() { exits 0 tacit why "$spec" "$1" "$2" && contains out "$3"; }
  why_not end_of_word "return <= $limit" 'no reason for a constant'
  why_not read_line 'requires beg > line->end' 'contents that the function never reads'
  why_not read_line "ensures $((dots + 1)) * t->depth == line->beg - beg - line->indent" 'no such arithmetic'
  why_not remember "ensures t->room == $limit" 'lets grow'
  why_not count_in 'ensures leaf->parent->count == max(leaf->parent[->next].count)' 'never brings its values together'
done

#!/usr/bin/env bash
# A spec leads with what people would assert, and the rest is enforced too.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > scan.c <<'EOF'
#include <stdlib.h>
struct scan { int at, end, words; };
int skip(struct scan *s, const char *text) {
  int from = s->at;
  while (s->at < s->end && text[s->at] != ' ') s->at++;
  if (s->at == from) return 0;
  s->words++;
  return 1;
}
void step(struct scan *s) { if (s->at < s->end) s->at++; }
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  for (int i = 0; i < 9; i++) {
    char text[40];
    struct scan s = {.end = rand() % 40};
    for (int k = 0; k < 40; k++) text[k] = rand() % 4 ? 'a' : ' ';
    do skip(&s, text), step(&s); while (s.at < s.end);
  }
}
EOF
tacit-cc scan.c -o scan
learn 60 ./scan
tacit show "$spec" > shown
contains shown 'at <= end'
contains shown 'return == 0 ==> unchanged('
for text in '>= 0' 's != NULL' 'at("' 'modifies'; do lacks shown "$text"; done
states scan 'words >= 0'

# What lies past the end of an array is no object, though it may look like one.
cat > marks.c <<'EOF'
#include <stdlib.h>
struct node { struct node *next, *prev; };
struct mark { struct node *node; };
struct marks { struct mark *begin, *end; };
void join(struct marks *marks, struct node *last) {
  struct node *node = calloc(1, sizeof *node);
  node->next = marks->begin->node;
  node->next->prev = node;
  marks->begin->node = node;
}
int main(int argc, char **argv) {
  struct node last = {0}, stale = {.next = &last};
  struct mark room[2] = {{&last}, {&stale}};
  struct marks marks = {room, room + 1};
  for (int n = atoi(argv[1]); n > 0; n--) join(&marks, &last);
}
EOF
rm "$spec"
tacit-cc marks.c -o marks
learn 60 ./marks
states node 'next != NULL ==> next->prev == this'

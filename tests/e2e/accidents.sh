#!/usr/bin/env bash
# What a helper stores is learned. What only seems to hold, or is read as the wrong type, is not.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
#include <string.h>
struct scanner { const char *at, *word; int kind; };
static int found(struct scanner *s, int kind, int length) {
  s->kind = kind, s->word = s->at, s->at += length;
  return 1;
}
int scan(struct scanner *s) {
  if (s->at[0] == '<' && s->at[1] == '=') return found(s, 300, 2);
  if (s->at[0] == '-' && s->at[1] == '>') return found(s, 301, 2);
  return s->at[0] != 0 && found(s, s->at[0], 1);
}

struct header { long count; void *owner; };
long count_of(void *items, size_t skipped) {
  items = (char *)items - skipped;
  return ((struct header *)items - 1)->count;
}

struct link { struct { const char *text; } target; };
struct note { unsigned number; };
static int first_of(struct link *link) { return link->target.text[0]; }
static int number_of(struct note *note) { return note->number; }
int either(int is_note, void *detail) { return is_note ? number_of(detail) : first_of(detail); }

struct sink { char *bytes; };
static void put(struct sink *sink) { sink->bytes[0] = 'x'; }
void fill(char *bytes, int *calls) { struct sink sink; sink.bytes = bytes; put(&sink); ++*calls; }

void swap_ends(int *a, int n) { int t = a[0]; a[0] = a[n - 1]; a[n - 1] = t; }
int settled(int mode, int x) { return mode == 7 ? 0 : x + rand() % 50; }
int options(int argc, char **argv) { return atoi(argv[argc - 1]); }

int main(int argc, char **argv) {
  srand(options(argc, argv));
  char text[99] = "";
  for (int i = 0; i < 20; i++) strcat(text, (const char *[]){"<=", "->", "a", "b", "c", " "}[rand() % 6]);
  for (struct scanner s = {text}; scan(&s);) {}
  for (int i = 0; i < 10; i++) {
    struct { struct header header; void *items[4]; } block = {{rand() % 9}, {text, text, text}};
    count_of(&block.items[2], 2 * sizeof(void *));
    int calls = i, a[] = {rand(), rand(), rand(), rand()};
    fill(text, &calls);
    swap_ends(a, 4);
    settled(rand() % 2 ? 7 : rand() % 99, rand() % 99);
  }
}
EOF
tacit-cc a.c -o a
learn 60 ./a
states scan "orig(s->at[0]) == '<' && orig(s->at[1]) == '=' ==> prefix(\"<=\", s->word)"
contains "$spec" 'permutation(a, orig(a))'
lacks "$spec" 'subset(a'
lacks "$spec" ') in a'
lacks "$spec" 'modifies   *calls'
lacks "$spec" 'return == mode - 7'
grep -v 'requires   argv != NULL  ' "$spec" > others
exits 1 grep -E '^ .*arg[cv]' others

# One parameter points to a header only once it has been moved, and another to either of two types.
jq -n '[{directory: env.PWD, file: "a.c", command: "cc a.c"}]' > compile_commands.json
exits 0 tacit points
contains out skipped
lacks out 'items[-1]'
contains out is_note
lacks out 'detail->number'

cat > b.cc <<'EOF'
#include <cstdlib>
struct Tally {
  int sum = 0, count = 0;
  Tally &add(int n) { sum += n; ++count; return *this; }
  int mean() const { return sum / count; }
};
int main(int, char **argv) {
  srand(atoi(argv[1]));
  Tally tally;
  for (int i = 0; i < 10; i++) tally.add(rand() % 99).mean();
}
EOF
tacit-c++ b.cc -o b
learn 60 ./b
states Tally::add 'sum == orig(sum) + n'
lacks "$spec" 'return.'
lacks "$spec" 'modifies   nothing'

# A node is in its own list, and the lines of real texts do not all end as those of tests do.
cat > c.c <<'EOF'
#include <stdlib.h>
#include <string.h>
struct node { int x; struct node *next; };
int highest(struct node *first, int from) {
  int best = first->x > first->next->x ? first->x : first->next->x;
  for (struct node *each = first; each != NULL; each = each->next) best = each->x > best ? each->x : best;
  return best;
}
int end_of_line(const char *text, int size, int begin, int *end) {
  for (*end = begin; *end < size && text[*end] != '\n' && text[*end] != '\r';) ++*end;
  return text[size - 1] == '\n';
}
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  for (int i = 0; i < 10; i++) {
    struct node nodes[6];
    for (int k = 0; k < 6; k++) nodes[k] = (struct node){rand() % 1000, k == 5 ? NULL : &nodes[k + 1]};
    highest(&nodes[rand() % 3], rand() % 1000);
    char text[99] = "";
    for (int k = rand() % 9; k >= 0; k--) strcat(text, (const char *[]){"one\n", "a b\n", "three\n"}[rand() % 3]);
    int end;
    end_of_line(text, strlen(text), rand() % 3, &end);
  }
}
EOF
tacit-cc c.c -o c
rm "$spec"
learn 60 ./c
contains "$spec" 'first[->next].x'
lacks "$spec" 'first->x in '
lacks "$spec" 'first->next->x in '
lacks "$spec" "== '\\n'"

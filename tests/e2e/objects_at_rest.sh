#!/usr/bin/env bash
# Objects are sampled only when no call is at work on them, and at a cost in proportion to the work.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > list.c <<'EOF'
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
struct item { struct item *next, *prev; int id; };
struct list { struct item *head; int count; };
static void *shared; // so that fill is not at work on it
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf failed;
static void point_on(struct item *from, struct item *to) { from->next = to; }
static void point_back(struct item *from, struct item *to) { if (from) from->prev = to; }
void push(struct list *list, int id) {
  struct item *item = calloc(1, sizeof *item);
  pthread_mutex_lock(&lock);
  item->id = id;
  point_on(item, list->head);
  point_back(list->head, item);
  list->head = item;
  list->count++;
  pthread_mutex_unlock(&lock);
}
void cut_out(struct list *list, int id) {
  struct item *item = list->head;
  while (item->next->id != id) item = item->next;
  item->next = item->next->next;
  list->count--;
}
void miscount(struct list *list) { list->count++; }
void give_up(struct list *list) { longjmp(failed, list->count); }
static void *fill(void *count) {
  for (int i = 0; i < *(int *)count; i++) push(shared, i);
  return NULL;
}
int main(int argc, char **argv) {
  int count = atoi(argv[2]);
  pthread_t threads[3];
  shared = calloc(1, sizeof(struct list));
  for (int i = 0; i < 3 && !strcmp(argv[1], "threads"); i++) pthread_create(&threads[i], NULL, fill, &count);
  fill(&count);
  for (int i = 0; i < 3 && !strcmp(argv[1], "threads"); i++) pthread_join(threads[i], NULL);
  if (!strcmp(argv[1], "jump") && !setjmp(failed)) give_up(shared);
  if (!strcmp(argv[1], "cut") || !strcmp(argv[1], "jump")) cut_out(shared, count / 2);
  if (!strcmp(argv[1], "miscount")) miscount(shared), fill(&count);
}
EOF
tacit-cc -O2 -pthread list.c -o list
cat > "$spec" <<'EOF'
tacit 3
type item
  invariant next != NULL ==> next->prev == this
type list
  invariant count == nodes(head, next)
EOF
exits 0 tacit check "$spec" -- ./list fill 40
tacit run --sample 7 -- ./list fill 5000
exits 0 tacit check "$spec"
exits 0 tacit check "$spec" -- ./list threads 3000

# The call is not given the item, which lies deep in a list that is too long to walk each time.
exits 1 tacit check "$spec" -- ./list cut 20000
contains out 'violated on exit from cut_out: next != NULL ==> next->prev == this (invariant of item)'
contains out 'object = list->head->next{9998}, '
lacks out 'broken ='

exits 1 tacit check "$spec" -- ./list jump 40
contains out 'violated on exit from cut_out'

exits 1 tacit check "$spec" -- ./list miscount 20000
contains out 'broken = in this call or an earlier one'

# Objects differ in their ids and in their distance from the end, so few samples are repeats.
samples_with() {
  tacit run --fresh -- ./list fill "$1"
  exits 0 tacit why "$spec" item 'next != this'
  grep -oP '[\d,]+(?= samples)' out | tr -d ,
}
few=$(samples_with 10000)
[ "$(samples_with 40000)" -le $((5 * few)) ]

# What lies past the end of an array is no object, though a pointer to the end has its type.
cat > span.c <<'EOF'
#include <stdlib.h>
struct node { struct node *next, *prev; };
struct span { struct node *begin, *end; };
long length(struct span *span) { return span->end - span->begin; }
int main(void) {
  struct node nodes[3] = {{&nodes[1], 0}, {0, &nodes[0]}, {&nodes[0], 0}};
  struct span span = {nodes, nodes + 2};
  return length(&span) - 2;
}
EOF
tacit-cc span.c -o span
printf 'tacit 3\ntype node\n  invariant next != NULL ==> next->prev == this\n' > span.tacit
exits 0 tacit check span.tacit -- ./span
contains out '1 of 1 enforced'

#!/usr/bin/env bash
# The gate passes what no user could see, and does not pass what it has not seen.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
enter_new_repository project
cat > bag.h <<'END'
#include <stddef.h>
enum { BAG_FINE, BAG_EMPTY };
typedef struct { int *items; size_t count, room; void *(*resize)(void *, size_t); } bag;
void bag_add(bag *b, int item);
int bag_take(bag *b), bag_state(const bag *b);
long bag_ticket(void);
bag *bag_itself(bag *b, char why);
END
cat > bag.c <<'END'
#include "bag.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static size_t grown(size_t room) { return room * 2 + 1; }
void bag_add(bag *b, int item) {
  if (b->count == b->room) b->items = b->resize(b->items, (b->room = grown(b->room)) * sizeof item);
  b->items[b->count++] = item;
}
int bag_take(bag *b) {
  fprintf(stderr, "%s line %d, process %d: %zu left\n", __func__, __LINE__, getpid(), b->count);
  return b->items[--b->count];
}
int bag_state(const bag *b) { return b->count ? BAG_FINE : BAG_EMPTY; }
bag *bag_itself(bag *b, char why) { return b; }
long bag_ticket(void) { return getpid(); }
END
cat > test_bag.c <<'END'
#include "bag.h"
#include <stdio.h>
#include <stdlib.h>
static void *resize(void *block, size_t size) { return realloc(block, size); }
int main(int count, char **words) {
  bag b = {.resize = resize};
  bag_state(bag_itself(&b, 0)), bag_ticket();
  for (int item; scanf("%d", &item) == 1;) bag_add(&b, item);
  if (count > 1) while (bag_state(&b) == BAG_FINE) bag_take(&b);
  free(b.items);
}
END
cat > check.sh <<'END'
$CC bag.c test_bag.c -o t && seq 9 | ./t && seq "${ITEMS:-5}" | ./t take
END
commit_all base
compare() { tacit compare main "$@" -- sh check.sh; }

# Growth, layout, scratch memory, a rename, an inserted enumerator, a line that moves, and noise.
sed -i 's/room \* 2 + 1/room + 4/; s/grown/larger/; s/return b;/free(malloc(8)); &/; 1a // Bags.' bag.c
sed -i 's/BAG_FINE,/BAG_FINE, BAG_FULL,/; s/size_t count, room/size_t room, spare, count/' bag.h
exits 0 compare
contains out 'left out as noise'
contains out 'return of bag_ticket'
git checkout -q .

# The stored base knows the noise, so it is not run again. A word beside the noise still counts.
exits 0 compare
exits 0 compare
lacks out 'building and testing the base'
sed -i 's/getpid(), b->count/getpid(), b->count - 1/' bag.c
exits 1 compare
contains out 'bag_take got the same inputs and wrote something else'
git checkout -q .

# A public function is renamed, in the test too, and changed at once.
sed -i 's/bag_take/bag_pop/; s/return b->items/return 1 + b->items/' ./*.[ch]
exits 1 compare
contains out 'bag_pop got the same inputs and gave another result'
git checkout -q .

# A base that was stored for other inputs fails nothing.
ITEMS=4 exits 0 compare
contains out 'building and testing the base'

# No acceptance covers a crash or a hang.
sed -i 's/return b->items\[--b->count\]/return b->items[b->count - 1]/' bag.c
exits 1 compare --accept '*'
contains out 'the run has hung'
git checkout -q .

# The only test that reaches an edit stops running.
sed -i 's/ && seq "$.*//' check.sh
exits 0 compare
contains out '1 removed test'
sed -i 's/b->items\[--b->count\]/-b->items[--b->count]/' bag.c
exits 1 compare
contains out '1 test stopped running'
git checkout -q check.sh

# What the settings leave out is not seen, and that is no pass.
echo 'exclude-function = bag_take' > tacit.conf
exits 2 compare
contains out 'The tests call bag_take'
contains out 'this change edits tacit.conf'
git checkout -q .
sed -i 's/room \* 2 + 1/room + 4/' bag.c
echo 'exclude-function = grown' > tacit.conf
exits 0 compare # its caller shows what it does
echo 'exclude-function = bag_add' >> tacit.conf
exits 2 compare
contains out 'The tests call grown'
rm tacit.conf
git checkout -q .

# Text from the environment, or from a file elsewhere, is named and not quoted.
echo 'invented-key-5521' > "$work/key"
cat >> bag.c <<'END'
__attribute__((constructor)) void bag_hello(void) {
  char key[30];
  printf("hello %s\n", getenv("TOKEN"));
  fprintf(stderr, "hello %s", fgets(key, sizeof key, fopen(getenv("KEY"), "r")));
}
END
git commit -qam 'Say hello'
sed -i 's/hello %s/hullo %s/' bag.c
TOKEN=made-up-token-8813 KEY=$work/key exits 1 compare --format json
contains out 'text from'
lacks out made-up-token
lacks out invented-key

# On random inputs, some of thousands of results differ in just the runs of one version.
enter_new_repository ../dice
printf 'int is_even(int n) { return n %% 2 == 0; }\nint twice(int n) { return 2 * n; }\n' > dice.c
cat > test_dice.c <<'END'
#include <stdlib.h>
#include <unistd.h>
int is_even(int), twice(int);
int main(void) { srand(getpid()); for (int i = 0; i < 9000; i++) is_even(rand()); twice(4); }
END
commit_all base
sed -i 's/n % 2 == 0/!(n \& 1)/; s/2 \* n/3 * n/' dice.c
exits 1 tacit compare main -- sh -c '$CC *.c -o t && ./t'
contains out 'twice got the same inputs'
lacks out 'is_even got'
lacks out 'is_even gave'

# An acceptance hides no later change, nor does an enumerator that was inserted. A table of cases is a test's.
enter_new_repository ../meter
cat > meter.c <<'END'
#include <stdlib.h>
enum { LOW, HIGH };
struct meter { int count; };
int version(void) { return 1; }
int level(void) { return HIGH; }
struct meter *meter_new(int start) { struct meter *m = malloc(sizeof *m); m->count = start; return m; }
int meter_step(struct meter *m) { return ++m->count; }
END
echo 0 > start.inc
cat > test_meter.c <<'END'
struct meter *meter_new(int);
int version(void), level(void), meter_step(struct meter *);
int main(void) {
  version(), level(), meter_step(meter_new(
#include "start.inc"
  ));
}
END
commit_all base
echo 5 > start.inc
exits 0 tacit compare main -- sh -c '$CC *.c -o t && ./t'
git checkout -q .
sed -i 's/return 1;/return 7;/; s/LOW,/LOW, MIDDLE,/; s/= start;/= start + 1;/' meter.c
exits 1 tacit compare main --accept version -- sh -c '$CC *.c -o t && ./t'
contains out "'Tacit-Accept: meter_new'"

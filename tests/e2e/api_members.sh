#!/usr/bin/env bash
# compare --api passes no null, adds no node twice and removes none that is absent, though the base
# would survive that. It blames the function where a difference begins.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
enter_new_repository project
cat > line.h <<'EOF'
#include <stddef.h>
typedef struct line line;
typedef struct guest guest;
line *line_new(void);
void line_free(line *l);
guest *guest_new(void);
void line_join(line *l, guest *g);
int line_leave(line *l, guest *g);
int line_count(const line *l);
int line_wait(const line *l);
int line_is_vip(const char *name, unsigned length);
int line_is_named(const char *name, size_t flags);
EOF
cat > line.c <<'EOF'
#include "line.h"
#include <stdlib.h>
struct guest { guest *next; };
struct line { guest *first; int count; };
line *line_new(void) { return calloc(1, sizeof(line)); }
void line_free(line *l) { while (l->first) line_leave(l, l->first); free(l); }
guest *guest_new(void) { return calloc(1, sizeof(guest)); }
void line_join(line *l, guest *g) {
  if (l->first != g) { g->next = l->first; l->first = g; }
  l->count++;
}
int line_leave(line *l, guest *g) {
  for (guest **at = &l->first; *at; at = &(*at)->next)
    if (*at == g) { *at = g->next; free(g); return --l->count; }
  return -1;
}
int line_count(const line *l) { return l->count; }
int line_wait(const line *l) { return l->count * 2; }
int line_is_vip(const char *name, unsigned length) { return length > 1 && name[1] == 0; }
int line_is_named(const char *name, size_t flags) { return *name == 0 && flags == 900; }
EOF
cat > test.c <<'EOF'
#include "line.h"
int main(void) {
  line *l = line_new();
  guest *g = guest_new();
  line_join(l, g);
  int is_wrong = line_count(l) != 1 || line_wait(l) != 2 || line_leave(l, g) != 0;
  line_free(l);
  return is_wrong;
}
EOF
commit_all 'A line'
# shellcheck disable=SC2016
compare() { env -C "$work/project" tacit compare HEAD --api "$@" -- sh -c '$CC line.c test.c -o test && ./test'; }
cd ..

sed -i 's/if (l->first != g) {/if (l->first == g) return; else {/; s/return -1/return -2/' project/line.c
search_until "$thousands new sequences" 0 compare --time SECONDS

git -C project checkout -q .
sed -i 's/l->count++/l->count += 1 + (l->count == 2)/; s/l->count \* 2/l->count + l->count/' project/line.c
search_until "$thousands new sequences" 1 compare --time SECONDS
contains out 'line.c:8: line_join is changed so that'
lacks out 'line.c:18: line_wait gives'

# A text may end where its length says, and a number after a text need not be its length.
git -C project checkout -q .
sed -i 's/length > 1 && name\[1\] == 0/length > 0 \&\& name[1] == 0 \&\& length > 1/; s/flags == 900/flags == 901/' project/line.c
exits 1 compare --time 300
contains out 'line_is_vip reads past the end of its input'
contains out 'may need a memory checker'
contains out 'line_is_named gives another result'

# What the base leaves undefined is no finding, and no secret of the environment reaches a test.
enter_new_repository other
cat > rates.h <<'EOF'
int checksum();
uint8_t rate_at(int index);
int tenth(int value);
const char *account(void);
EOF
cat > rates.c <<'EOF'
#include <stdint.h>
#include <stdlib.h>
#include "rates.h"
static const int rates[4] = {1, 2, 3, 4};
int checksum(int value) { return value; }
uint8_t rate_at(int index) { return rates[index]; }
int tenth(int value) { return value * 10 / 100; }
const char *account(void) { return getenv("ACCOUNT_KEY") ? getenv("ACCOUNT_KEY") : "none"; }
EOF
printf '#include <stdint.h>\n#include "rates.h"\nint main(void) { return rate_at(1) + tenth(30) != 5; }\n' > test.c
commit_all 'Rates'
sed -i 's/const int rates/const char rates/; s|value \* 10 / 100|value / 10|; s/KEY") : "none"/KEY") + 1 : "nil"/' rates.c
cd ..
# shellcheck disable=SC2016
ACCOUNT_KEY=made-up-key-0123 search_until "$thousands new sequences" 1 \
  env -C other tacit compare HEAD --api --time SECONDS -- sh -c '$CC -w rates.c test.c -o test && ./test'
contains out 'account gives another result'
contains out '#include <stdint.h>'
lacks out 'up-key'
lacks out 'rate_at gives'
lacks out 'tenth gives'

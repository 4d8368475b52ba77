#!/usr/bin/env bash
# However many tests end an object's life in one way, a program may end it in another. A library
# that is all in a header has rules on its memory, as any other does.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > lib.h <<'EOF'
#include <stdlib.h>
#include <string.h>
typedef struct { int is_up, is_busy, sent; } Link;
static int is_down;
static inline void link_init(Link *link) { link->is_up = link->is_busy = link->sent = 0; }
static inline int link_connect(Link *link) { if (is_down || link->is_up) return -1; return link->is_up = 1; }
static inline void link_disconnect(Link *link) { link->is_up--; }
static inline void link_lock(Link *link) { link->is_busy++; }
static inline void link_unlock(Link *link) { link->is_busy--; }
static inline void link_end(Link *link) { link->sent = -link->sent; }

typedef struct { int sum; } Hash;
static inline Hash *hash_new(void) { return malloc(sizeof(Hash)); }
static inline void hash_reset(Hash *hash) { memset(hash, 0, sizeof *hash); }
static inline void hash_add(Hash *hash, int value) { hash->sum += value; }
static inline void hash_free(Hash *hash) { free(hash); }
EOF
cat > test.c <<'EOF'
#include "lib.h"
Link kept;
Hash *kept_hash;
int main(int argc, char **argv) {
  int seed = atoi(argv[1]), way = argc > 2 ? atoi(argv[2]) : 0;
  Link own, moved, *link = way == 1 ? &kept : &own;
  is_down = way == 2;
  for (int lives = way == 3 ? 2 : 1; lives > 0; lives--) {
    link_init(link);
    for (int i = 0; i < 2 + seed % 3; i++) if (link_connect(link) > 0) link_disconnect(link);
    for (int i = 0; i < 2 + seed % 2; i++) {
      link_lock(link);
      if (way != 5) link_unlock(link);
    }
    if (way != 1) link_end(link);
  }
  for (int i = 0; i < 3; i++) {
    Hash *hash = hash_new();
    if (way != 7) hash_reset(hash);
    hash_add(hash, seed);
    if (way == 4 && i == 0) kept_hash = hash;
    else if (way != 6) hash_free(hash);
  }
}
EOF
tacit-cc -w test.c -o subject
learn 100 ./subject
contains "$spec" 'observed   order followed_by(link_init, link_end)'
broken_rules() {
  keep_report report.json tacit check --format json "$spec" -- ./subject 7 "$1"
  jq -r '[.runs[0].violations[] | select(.point == "order") | .text] | join(" ")' report.json > rules
}
# It is kept, fails to connect, is set up again, and its hash is kept.
for way in 1 2 3 4; do
  broken_rules "$way"
  lacks rules '('
done
broken_rules 5
contains rules 'followed_by(link_lock, link_unlock)'
broken_rules 6
contains rules 'no_leak()'
broken_rules 7
contains rules 'first(hash_reset)'

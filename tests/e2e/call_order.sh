#!/usr/bin/env bash
# The order of calls on an object is learned and enforced, and a changed interface is stale.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > file.c <<'EOF'
#include <stdlib.h>
typedef struct { int unused; } File;
void prepare(File *f) { f->unused = 0; }
File *open_file(void) { File *f = malloc(sizeof *f); prepare(f); return f; }
void lock(File *f) {}
void unlock(File *f) {}
void put(File *f) {}
void get(File *f) {}
void close_file(File *f) { free(f); }
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  int fault = argc > 2 ? atoi(argv[2]) : 0;
  for (int files = 0; files < 3; files++) {
    File *f = open_file();
    for (int i = 2 + rand() % 4; i > 0; i--) {
      if (rand() % 2) get(f);
      lock(f);
      if (rand() % 2) get(f);
      if (rand() % 2) put(f);
      if (fault != 1 || i > 1) unlock(f);
      if (fault == 2) put(f);
    }
    if (fault != 3) close_file(f);
    if (fault == 4) get(f);
  }
}
EOF
tacit-cc -w file.c -o subject
learn 80 ./subject
for rule in 'first(open_file)' 'final(close_file)' 'no_leak()' \
  'followed_by(lock, unlock)' 'between(put, lock, unlock)'; do
  contains "$spec" "order      $rule"
done
lacks "$spec" 'between(get'
states File 'between(put, lock, unlock)'

breaks() { exits 1 tacit check -v "$spec" -- ./subject 200 "$1" && contains out "violated in the order of calls on File: $2"; }
breaks 1 'followed_by(lock, unlock)'
breaks 2 'between(put, lock, unlock)'
contains out 'call = put, before it, latest first = unlock'
breaks 3 'no_leak()'
breaks 4 'final(close_file)'
exits 0 tacit review "$spec" --html page.html
contains page.html '"kind": "diagram"'

sed -i 's/open_file/create_file/' file.c
tacit-cc -w file.c -o subject
exits 0 tacit check "$spec" -- ./subject 200
contains out 'there is no function open_file now'
exits 0 tacit runs "$spec"
lacks out 'no training run'

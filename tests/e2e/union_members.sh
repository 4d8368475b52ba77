#!/usr/bin/env bash
# A member of a union is read only while the tag says that it is in use.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > shapes.c <<'EOF'
#include <stdlib.h>
enum { DOT = 300, LINE, ARROW, DISC };
struct shape { int colour; short sort; union { struct { int length; } line; struct { int radius; } disc; } as; };
union word { int whole; unsigned bits; };
static int sort_of(const struct shape *shape) { return shape->sort; }
int width(const struct shape *shape) {
  switch (sort_of(shape)) {
  case LINE:
  case ARROW: return shape->as.line.length;
  case DISC: return 2 * shape->as.disc.radius;
  }
  return 0;
}
int pun(const union word *word) { return word->whole + (word->bits & 1); }
int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  for (int sort = DOT; sort <= DISC; sort++) {
    struct shape shape = {n, sort};
    shape.as.line.length = sort == DISC ? -n : sort == DOT ? 0 : n;
    width(&shape);
  }
  pun(&(union word){n});
}
EOF
tacit-cc shapes.c -o shapes
learn 30 ./shapes
held width 'requires shape->as.line.length > 0'
held width 'requires shape->as.disc.radius < 0'
unknown width 'requires shape->as.line.length == shape->as.disc.radius'
exits 0 tacit why "$spec" width 'requires shape->as.line.length == 0 || shape->sort != 302'
contains out 'refuted'

# Nothing tells these apart, so they are there for a line that names them, and nothing is learned of them.
held pun 'requires word->whole == word->bits'
lacks "$spec" 'word->'

printf 'tacit 3\nfunction width\n  requires shape->as.line.length > 0\n' > guarded.tacit
tacit-cc --tacit-enforce=guarded.tacit shapes.c -o enforcing
exits 0 ./enforcing 5
exits 134 ./enforcing -5

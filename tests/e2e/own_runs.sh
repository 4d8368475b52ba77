#!/usr/bin/env bash
# Every line of a spec holds on the runs that it was learned from. $SEEDS names other programs.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

for seed in ${SEEDS:-1 2 3 4}; do
  python3 "$root/tests/random_programs.py" "$seed" > a.c
  tacit-cc a.c -o a
  seq 8 | tacit learn -o "$seed.tacit" -- xargs -n1 ./a > /dev/null 2>&1
  exits 0 tacit check --strict "$seed.tacit" -- sh -c 'seq 8 | xargs -n1 ./a'
done

# At the end of the text, the subscript is out of range and the element is still there to read.
cat > peek.c <<'EOF'
#include <stdlib.h>
#include <string.h>
struct view { const char *bytes; int size; };
struct lexer { struct view in; int pos; };
int peek(struct lexer *l) { return l->pos < l->in.size ? l->in.bytes[l->pos] : -1; }
int main(int argc, char **argv) {
  char *text = strdup("the quick brown fox jumps over the lazy dog, and on over the hill");
  struct lexer l = {{text + atoi(argv[1]) % 7, 3 + atoi(argv[1]) / 2}, 0};
  while (peek(&l) >= 0) l.pos++;
}
EOF
tacit-cc peek.c -o peek
learn 60 ./peek
sed -i 's/bytes\[l->pos\]/bytes[l->pos] + 1/' peek.c
tacit-cc peek.c -o peek
exits 1 tacit check "$spec" -- ./peek 9

#!/usr/bin/env bash
# Claims on fields that no function touches together stay on lines of their own, and are checked.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'END'
#include <stdlib.h>
struct part { int *value; };
struct pair { struct part *left, *right; };
int on_left(const struct pair *pair) { return *pair->left->value; }
int on_right(const struct pair *pair) { return *pair->right->value; }
int main(int argc, char **argv) {
  int number = atoi(argv[1]), sum = 0;
  struct part left = {&number}, right = {&sum};
  for (int i = 0; i < 20 + number; ++i) {
    struct pair pair = {&left, &right};
    sum = (on_left(&pair) + on_right(&pair)) % 100;
  }
  return 0;
}
END
tacit-cc a.c -o a
learn 60 ./a
lacks out stale
sed -n '/^type pair/,/^$/p' "$spec" > lines
contains lines 'left->value != NULL'
contains lines 'right->value != NULL'
exits 1 grep 'left->value.*right->value' lines

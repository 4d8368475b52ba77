#!/usr/bin/env bash
# A function with one return for even and one for odd arguments has them told apart.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
int step(int x) {
  if (x % 2 == 0)
    return x / 2;
  return 3 * x + 1;
}
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  for (int i = 0; i < 30; i++) step(1 + rand() % 1000);
}
EOF
tacit-cc -O2 a.c -o a
learn 20 ./a
states step 'x % 2 == 0 ==> x == 2 * return'
states step 'x % 2 != 0 ==> return == 3 * x + 1'
held step 'at("return x / 2") ==> x % 2 == 0'
held step 'at("return 3 * x + 1") ==> x % 2 == 1'

sed -i 's/3 \* x + 1/3 * x + 2/' a.c
tacit-cc -O2 a.c -o a
exits 1 tacit check --strict "$spec" -- ./a 1
contains out 'a.c:5: violated on exit from step'

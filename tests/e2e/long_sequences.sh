#!/usr/bin/env bash
# A sequence that is too long to record yields no invariant about its elements.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
int last(const int *a, int n) { return a[n - 1]; }
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  static int a[5000];
  for (int i = 0; i < 5000; i++) a[i] = i < 4000 ? i + rand() % 2 : -1;
  for (int i = 0; i < 9; i++) last(a, 5 + rand() % 100);
  last(a, 5000);
}
EOF
tacit-cc -O2 a.c -o a
learn 12 ./a
lacks "$spec" 'sorted(a)'
lacks "$spec" 'all(a[]'
sed -i 's/last(a, 5000);//' a.c
tacit-cc -O2 a.c -o a
learn 12 ./a
states last 'requires sorted(a)'

#!/usr/bin/env bash
# Loop heads on request, and the hints in tacit.h.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
#include <tacit.h>
int triangle(int n) {
  int x = 1, y = 0, later;
  while (y < n) {
    y++;
    x += y;
  }
  later = x;
  TACIT_RECORD("done", later - 1, n);
  return later;
}
TACIT_IGNORE int hidden(int x) { return x; }
int main(int argc, char **argv) {
  tacit_begin_run("part one");
  triangle(hidden(3 * atoi(argv[1])));
  tacit_end_run();
}
EOF
clang-19 -Wall -Werror -I "$root/runtime/include" a.c -o plain
tacit-cc -O2 -Wall -Werror --tacit-loops=triangle a.c -o a
learn 20 ./a
contains "$spec" 'loop while (y < n)'
contains "$spec" '2 * x == y * y + y + 2'
contains "$spec" 'mark done'
held triangle '2 * `later - 1` == n * n + n'
lacks "$spec" hidden
tacit check --format json "$spec" | jq -e '[.runs[] | select(.test == "part one")] | length == 20'

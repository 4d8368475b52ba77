#!/usr/bin/env bash
# Memory that the program never touches does not become resident, and large blocks keep their extent.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static long resident_mib(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  if (fscanf(file, "%*d %ld", &pages) != 1) abort();
  return pages / 256;
}
int main(int argc, char **argv) {
  enum { mib = 1 << 20 };
  size_t bytes = atol(argv[1]) << 10;
  memset(argv[0] = malloc(100 * mib), 1, 100 * mib);
  free(argv[0]);
  for (size_t total = 0; total < 512 * mib; total += bytes) {
    char *block = argc > 2 ? calloc(bytes, 1) : malloc(bytes);
    if (argc > 2 && (block[0] || block[bytes / 2] || block[bytes - 1])) abort();
    block[0] = 1;
  }
  printf("%ld\n", resident_mib());
}
EOF
tacit-cc a.c -o a
for arguments in 512 8192 49152 '49152 zeroed'; do
  # shellcheck disable=SC2086
  resident=$(tacit run --fresh -- ./a $arguments)
  [ "$resident" -lt 80 ] || fail "$resident MiB are resident with blocks of $arguments KiB"
done

cat > b.c <<'EOF'
#include <stdlib.h>
struct cell { int value; };
int live(const int *rest) { return rest[1]; }
int small(const int *rest) { return rest[1]; }
int freed(const struct cell *cell) { return cell != 0; }
int main(void) {
  enum { count = 100000 };
  for (int round = 0; round < 2; round++) {
    int *large = calloc(count, sizeof(int)), *blocks[100];
    live(large + count - 50001);
    free(large);
    freed((struct cell *)(large + count / 2));
    for (int i = 0; i < 100; i++) small(blocks[i] = calloc(700, sizeof(int)));
    for (int i = 0; i < 100; i++) free(blocks[i]);
  }
}
EOF
tacit-cc b.c -o b
tacit run --fresh -- ./b
exits 0 tacit infer -o "$spec"
held live 'size(rest) == 50001'
held small 'size(rest) == 700'
unknown freed 'cell->value == 0'

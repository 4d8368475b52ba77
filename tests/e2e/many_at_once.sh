#!/usr/bin/env bash
# 64 processes record at once, under one tacit or under 64, and no sample is lost.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
int twice(int x) { return 2 * x; }
int main(int argc, char **argv) {
  struct stat arrived = {0};
  FILE *file = fopen("arrived", "a");
  fputc('.', file), fclose(file);
  while (stat("arrived", &arrived) || arrived.st_size % 64) usleep(10000);
  long sum = 0;
  for (int i = 0; i < 20000; i++) sum += twice(i + atoi(argv[1]));
  printf("%ld\n", sum);
}
EOF
tacit-cc -O2 a.c -o a
seq 64 | xargs -P 64 -n1 ./a | sort > expected
seq 64 | tacit run -o one -- xargs -P 64 -n1 ./a | sort | cmp expected
seq 64 | xargs -P 64 -n1 tacit run -o many -- ./a | sort | cmp expected
tacit infer one -o one.tacit
tacit infer many -o many.tacit
cmp one.tacit many.tacit
grep -E 'return == 2 ?\* ?x .* 64 runs, 1280000 samples' one.tacit
seq 64 | exits 0 tacit check --strict one.tacit -- xargs -P 64 -n1 ./a
contains out '64 runs: 64 passed'

#!/usr/bin/env bash
# A function is recorded however many steps its probes have together.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

{
  echo '#include <tacit.h>'
  echo 'int wide(int a, int b) {'
  for i in $(seq 700); do echo "TACIT_RECORD(\"step $i\", a, b, a + 1, a + 2, a + 3, b + 1, b + 2, a + $i * b);"; done
  echo 'return a; }'
  echo 'int main(void) { wide(1, 2); wide(3, 4); }'
} > a.c
tacit-cc a.c -o a
printf 'tacit 1\nfunction wide\n  ensures return == b\n' > "$spec"
broken 'return == b' 2 ./a

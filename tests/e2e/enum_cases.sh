#!/usr/bin/env bash
# A function with a few inputs in all has its cases stated.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > light.c <<'EOF'
#include <stdlib.h>
enum light { RED, GREEN, AMBER };
enum light next(enum light now) {
  switch (now) { case RED: return GREEN; case GREEN: return AMBER; default: return RED; }
}
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  for (int i = 0; i < 20; i++) next(rand() % 3);
}
EOF
tacit-cc light.c -o light
learn 60 ./light
states next 'now == RED ==> return == GREEN'
states next 'now == AMBER ==> return == RED'

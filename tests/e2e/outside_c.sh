#!/usr/bin/env bash
# stb_ds.h, stb_sprintf.h and zlib's enough.c at -O2 give a plain build's output and true facts.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#define STB_DS_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_ds.h>
#include <stb/stb_sprintf.h>
#include <stdio.h>
int main(int argc, char **argv) {
  srand(argc > 1 ? atoi(argv[1]) : 0);
  struct { int key, value; } *map = 0;
  int *list = 0;
  for (int i = 20 + rand() % 60; i > 0; i--) {
    int key = rand() % 64;
    arrput(list, key);
    if (rand() % 4) hmput(map, key, i); else (void)hmdel(map, key);
    char text[64];
    stbsp_snprintf(text, sizeof text, "%d %5.2f %s", hmget(map, key), rand() / 1e5, "end");
    puts(text);
  }
  hmfree(map);
  arrfree(list);
}
EOF
printf '%s\n' 'system-header = stb_ds.h' 'system-header = stb_sprintf.h' > tacit.conf
same_as_plain tacit-cc -O2 a.c
learn 30 ./subject
states stbds_make_hash_index 'power_of_two(slot_count)'
states stbds_probe_position 'return < slot_count'
states stbsp_snprintf 'return == size(buf)'

enough=/usr/share/doc/zlib1g-dev/examples/enough.c
clang-19 -O2 "$enough" -o plain
tacit-cc -O2 "$enough" -o subject
for symbols in $(seq 6 25); do
  [ "$(tacit run -o enough -- ./subject "$symbols" 3 7)" = "$(./plain "$symbols" 3 7)" ]
done
tacit infer enough -o "$spec"
tacit check --strict "$spec" enough
exits 0 tacit why "$spec" count 'requires left <= syms' enough
contains out ' holds, and'

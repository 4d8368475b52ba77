#!/usr/bin/env bash
# Bytes that were never written are not taken for values, even where there is only one.
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
#include <string.h>
struct Entry { int key; unsigned char kind; };
int spare(const unsigned char *bytes) { return bytes[1]; }
int full(const unsigned char *bytes) { return bytes[1]; }
int kinds(const struct Entry *entries, int n) { return entries[n - 1].kind; }
size_t length(const char *text) { return strlen(text); }
int main(void) {
  spare(memcpy(malloc(4), "ab", 3));
  full(memcpy(malloc(3), "a\xBE", 3));
  struct Entry *entries = malloc(3 * sizeof *entries);
  entries[0].kind = entries[2].kind = 1;
  kinds(entries, 3);
  length("three quarters: \xC2\xBE");
}
EOF
tacit-cc -O2 a.c -o a
tacit run -- ./a
echo 'tacit 1' > "$spec"
held spare 'size(bytes) == 4'
unknown spare 'all(bytes[] < 128)'
held full 'bytes == [97, 190, 0]'
unknown kinds 'all(entries[].kind == 1)'
held length 'size(text) == 18'

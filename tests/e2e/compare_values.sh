#!/usr/bin/env bash
# Comparing tells apart two values of any kind, however late in a run, and never two addresses.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > kinds.c <<'END'
#include <stdlib.h>
#include <string.h>
#define IS(name) (i == 4999 && !strcmp(getenv("ODD"), name))
struct Box { short cells[4]; char text[8]; };
signed char narrow(int i) { return IS("narrow") ? -1 : 127; }
long wide(int i) { return IS("wide") ? 1L << 62 : 0; }
float real(int i) { return IS("real") ? 0.25F : 0.5F; }
_Bool flag(int i) { return IS("flag"); }
void *address(int i) { return IS("address") ? 0 : malloc(strlen(getenv("ODD")) * 50); }
void cell(struct Box *box, int i) { for (int k = 0; k < 4; k++) box->cells[k] = k == 3 && IS("cell"); }
void text(struct Box *box, int i) { strcpy(box->text, IS("text") ? "abd" : "abc"); }
RESULT sign(void) { return -1; }
int main(void) {
  for (int i = 0; i < 5000; i++) {
    struct Box one = {0}, other = {0};
    narrow(i), wide(i), real(i), flag(i), address(i), cell(&one, i), text(&other, i), sign();
  }
}
END
tacit-cc -DRESULT=int kinds.c -o kinds
ODD=none tacit run -o usual -- ./kinds
ODD=nothing-at-all tacit run -o elsewhere -- ./kinds
exits 0 tacit diff usual elsewhere
for kind in narrow wide real flag address cell text; do
  ODD=$kind tacit run --fresh -o odd -- ./kinds
  exits 1 tacit diff usual odd
  head -n 1 out | grep "$kind got the same inputs and gave another result"
  [ "$kind" != address ] || contains out 'return = NULL, was not NULL'
done

# The bits are the same, and the value is not.
tacit-cc -DRESULT=unsigned kinds.c -o kinds
ODD=none tacit run --fresh -o odd -- ./kinds
exits 1 tacit diff usual odd
contains out 'return = 4294967295, was -1'

# A buffer of characters is shown as text.
cat > buffer.cc <<'END'
#include <vector>
void greet(std::vector<char>& out) { out.assign({'h', VOWEL}); }
int main() { std::vector<char> out; greet(out); }
END
for vowel in a o; do
  tacit-c++ -DVOWEL="'$vowel'" buffer.cc -o buffer
  tacit run -o "$vowel" -- ./buffer
done
exits 1 tacit diff a o
contains out 'out[] = "ho", was "ha"'

# A change that is left where nothing is recorded shows in the calls that another function makes.
cat > hidden.c <<'END'
#include <unistd.h>
static int ends[2];
void put(void) { char byte = BYTE; write(ends[1], &byte, 1); }
int twice(int n) { return 2 * n; }
void take(void) { char byte; read(ends[0], &byte, 1); twice(byte); }
int main(void) { pipe(ends), put(), take(); }
END
for byte in 1 2 90; do
  tacit-cc -DBYTE=$byte hidden.c -o hidden
  tacit run -o "byte-$byte" -- ./hidden
done
for byte in 2 90; do
  exits 1 tacit diff byte-1 "byte-$byte"
  contains out 'take got the same inputs and called twice with other values'
  contains out "n = $byte, was 1"
  contains out 'edited code that ran there: put'
done

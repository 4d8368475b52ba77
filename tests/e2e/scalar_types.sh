#!/usr/bin/env bash
# Every scalar type is recorded with its true value, at each optimisation level.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
enum Colour { RED, GREEN = 5, BLUE };
struct Bits { int low : 3; unsigned high : 11; bool flag : 1; };
struct Pair { float a, b; };
struct Big { long v[5]; int last; };
int calls;
static void count(void) { calls++; }
int64_t widths(int8_t a, uint8_t b, int16_t c, uint16_t d, int32_t e, uint32_t f, uint64_t g) {
  count();
  return INT64_MIN;
}
bool kinds(char c, enum Colour colour, struct Bits bits, float f, double d, double n) { return true; }
struct Pair small(struct Pair p) { return (struct Pair){p.b, p.a}; }
struct Big big(struct Big b) { b.last++; return b; }
int main(void) {
  widths(-128, 255, -32768, 65535, -7, UINT32_MAX, UINT64_MAX);
  kinds('x', GREEN, (struct Bits){-2, 2000, 1}, 1.5f, -INFINITY, NAN);
  small((struct Pair){1, 2});
  big((struct Big){{1, 2, 3, 4, 5}, 6});
}
EOF
for flags in -O0 '-O0 -g' -O2 '-O2 -g'; do
  # shellcheck disable=SC2086
  tacit-cc $flags -c a.c
  tacit-cc a.o -o a
  tacit run --fresh -- ./a
  echo 'tacit 1' > "$spec"
  held widths 'a == -128 && b == 255 && c == -32768 && d == 65535 && e == -7 && f == 4294967295'
  held widths 'g == 18446744073709551615 && return == -9223372036854775808'
  held widths 'calls == orig(calls) + 1'
  held kinds "c == 'x' && colour == GREEN && bits.low == -2 && bits.high == 2000 && bits.flag && return"
  held kinds 'f == 1.5 && d == -INFINITY && !(n == n) && !(n != n)'
  held small 'return.a == 2 && return.b == 1'
  held big 'return.last == 7 && b.last == 6 && return.v == [1, 2, 3, 4, 5]'
done

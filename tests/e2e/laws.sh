#!/usr/bin/env bash
# Laws are found whatever the functions are called, a rare exception is reported apart, and people's
# decisions last. Each form of a typed law gives a test that fails, and passes once the bug is gone.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

echo 'tests-in = .' > tacit.conf
cat > lib.h <<'EOF'
#include <stddef.h>
typedef struct zork zork;
zork *f1(void);
void f2(zork *z);
void f3(zork *z, const char *text, size_t length);
unsigned f4(const zork *z);
int f5(const unsigned char *in, size_t length, unsigned char *out, size_t *out_size);
int f6(const unsigned char *in, size_t length, unsigned char *out, size_t *out_size);
void f7(zork *z, int number);
int f8(const zork *z);
int f9(const zork *a, const zork *b);
EOF
cat > lib.c <<'EOF'
#include "lib.h"
#include <stdlib.h>
struct zork { unsigned sum; int number; };
zork *f1(void) { return calloc(1, sizeof(zork)); }
void f2(zork *z) { free(z); }
void f3(zork *z, const char *text, size_t length) {
  for (size_t i = 0; i < length; i++) z->sum = z->sum * 31 + (unsigned char)text[i];
  z->sum += BUG;
}
unsigned f4(const zork *z) { return z->sum; }
static int shift(const unsigned char *in, size_t length, unsigned char *out, size_t *size, int by) {
  if (length > *size) return -1;
  for (size_t i = 0; i < length; i++) out[i] = in[i] + by;
  *size = length;
  return 0;
}
int f5(const unsigned char *in, size_t length, unsigned char *out, size_t *out_size) {
  return shift(in, length, out, out_size, 3 + BUG);
}
int f6(const unsigned char *in, size_t length, unsigned char *out, size_t *out_size) {
  return shift(in, length, out, out_size, -3);
}
void f7(zork *z, int number) { z->number = number == 101 ? 0 : number; }
int f8(const zork *z) { return z->number; }
int f9(const zork *a, const zork *b) { return a->sum == b->sum; }
EOF
cat > test.c <<'EOF'
#include "lib.h"
int main(void) {
  zork *z = f1();
  f3(z, "some text", 9);
  f7(z, 12);
  f2(z);
}
EOF
build() { tacit-cc --tacit-fuzz -DBUG="$1" -c lib.c test.c && tacit-cc --tacit-fuzz lib.o test.o -o program; }
pieces='f3(z, text, _); f3(z, more, _); f4(z) <=> f3(z, text + more, _); f4(z)'
round_trip='f6(f5(in, _, _, _), _, _, _) == in'
build 0
# Each try starts anew, and all that takes time to find is in the pattern that ends the tries.
find_laws() {
  printf 'tacit 3\nrejected law f5(f6(bytes, _, _, _), _, _, _) == bytes\nlaw f8(f1()) == 0\n' > "$spec"
  tacit fuzz --api --laws --time "$1" -o "$spec" --keep near -- ./program || return
  cat "$spec"
}
near_law='nearly a law, so perhaps a bug: f7\(z, number\); f8\(z\) == number'
search_until "$near_law.*f4\(z\) <=> f3.*f6\(f5.*f9\(b, a\)" 0 find_laws SECONDS
contains "$spec" "$pieces"
contains "$spec" "$round_trip"
contains "$spec" 'f9(a, b) ==> f9(b, a)'
contains "$spec" 'law        f8(f1()) == 0'
[ "$(grep -c 'f5(f6(' "$spec")" = 1 ]
lacks "$spec" 'f8(z) == number'
clang-19 -DBUG=0 -I. lib.c "$(grep -l 'f8(z) == number' near/*.c)" -o shown
exits 134 ./shown

# What reads traces keeps them, and says that it does not test them.
cp "$spec" before.tacit
refused 'the spec enforces only laws' tacit check "$spec" -- ./program
printf 'function f7\n  requires z != NULL\n' >> "$spec"
exits 0 tacit learn -o "$spec" -- ./program
diff <(tacit show --kind law --ids before.tacit | grep '  law ') <(grep '  law ' "$spec")
exits 0 tacit check "$spec" -- ./program
contains out "laws, which 'tacit fuzz --api --spec' tests"
exits 0 tacit review "$spec" --reject "$(id_of "$round_trip")"
exits 1 tacit diff before.tacit "$spec"
contains out "rejected      $round_trip"
exits 0 tacit review "$spec" --edit "$(id_of "$pieces")" 'f3(z,"",_);f4(z)==orig(f4(z))'
contains "$spec" 'law f3(z, "", _); f4(z) == orig(f4(z))'

# A diff shows a law that came or went. Blanks make no difference.
printf 'tacit 3\nlaw f8(f1()) == 0\nlaw f7(z, n); f8(z) == n\n' > old.tacit
printf 'tacit 3\nlaw f4(f1()) == 0\nlaw f7(z,n);f8(z)==n\n' > new.tacit
exits 0 tacit diff old.tacit old.tacit
exits 1 tacit diff old.tacit new.tacit
contains out 'f8(f1()) == 0'
contains out 'f4(f1()) == 0'
lacks out 'f7(z, n)'

# The page lists laws, and one can be accepted.
exits 0 tacit review before.tacit --html page.html
contains page.html 'f6(f5(in, _, _, _), _, _, _)'
exits 0 tacit review before.tacit --accept "$(spec=before.tacit id_of "$round_trip")"
contains before.tacit "accepted   law $round_trip"

# Calls that break a precondition break no law.
printf 'tacit 3\nlaw f7(z, n); f8(z) == n\nfunction f7\n  requires number < 101\n' > typed.tacit
search_until 'tested 1 of the 1 law: none broken' 0 \
  tacit fuzz --api --laws --time SECONDS --spec typed.tacit -- ./program

build 1
printf 'tacit 3\nlaw %s\nlaw %s\n' "$pieces" "$round_trip" > typed.tacit
exits 1 tacit fuzz --api --time 300 --spec typed.tacit --keep found -- ./program
contains out "typed.tacit:2: broken law: $pieces"
contains out 'tested 2 of the 2 laws: 2 broken'
for test in found/test_law_*.c; do
  clang-19 -DBUG=1 -I. lib.c "$test" -o shown
  exits 134 ./shown
  clang-19 -DBUG=0 -I. lib.c "$test" -o shown
  exits 0 ./shown
done

printf 'tacit 3\nlaw f44(z) == 0\n' > typed.tacit
refused "typed.tacit:2: there is no public function 'f44'; did you mean 'f4'?" \
  tacit fuzz --api --spec typed.tacit -- ./program

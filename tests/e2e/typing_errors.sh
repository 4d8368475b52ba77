#!/usr/bin/env bash
# A hand-written line that could never fail is refused, and one that just did not run is not.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cp "$root/tests/jar.c" .
tacit-cc jar.c -o jar
try() {
  printf 'tacit 1\nfunction jar_open\n  ensures jar->level == 0\n%b\n' "$1" > "$spec"
  tacit check "$spec" -- ./jar 1
}

exits 1 try 'function jar_fill\nensures 0 <= jar->level <= jar->room'
exits 0 try 'function jar_fill\nensures 0 <= jar->level <= jar->room + 1 < 9'
refused "is always true" try 'function jar_fill\nrequires amount == 5 || 6'
refused "compares two constants" try 'function jar_fill\nrequires amount & 1 != 0'
refused "function 'JAR_FILL'; did you mean 'jar_fill'?" try 'function JAR_FILL\nensures return < 0'
refused "did you mean 'jar_fill'?" try 'function jar_refill\nensures return < 0'
refused "did you mean 'jar_fill(Jar *jar, int amount)'?" try 'function jar_fill(Jar *jar)\nensures return < 0'
refused "did you mean 'jar.c'?" try 'function jar_fill\nfile jam.c\nensures return < 0'
refused "type 'JAR'; did you mean 'Jar'?" try 'type JAR\ninvariant level < 0'
refused "global 'spilt'; did you mean 'spills'?" try 'program\ninvariant spilt < 0'
refused "parameter 'amuont'; did you mean 'amount'?" try 'function jar_fill\nrelation increasing(amuont)'
refused "did you mean 'jar_open'?" try 'function jar_fill\nrelation inverse(jar_opne)'
refused "did you mean 'jar_close'?" try 'type jar\norder final(jar_clos)'
exits 0 try 'function unused\nensures return < 0\ntype lid\ninvariant turns < 0\nprogram\ninvariant idle < 0'
contains out "$spec:5: note: no sample tested this line: the function did not run"

# What another of the training programs has is no typing error.
echo 'int total; int tally(int n) { return total += n; } int main(void) { return tally(0); }' > other.c
tacit-cc other.c -o other
printf 'tacit 1\nfunction tally\n  ensures return >= 0\nprogram\n  invariant total >= 0\n' > "$spec"
exits 0 tacit learn -- sh -c './other; seq 30 | xargs -n1 ./jar'
exits 0 tacit check "$spec" -- ./jar 1

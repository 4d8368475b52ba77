#!/usr/bin/env bash
# `tacit fuzz` takes any kind of program, tells noise and crashes from differences, and keeps decisions.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

mkdir inputs
echo abc > inputs/a.txt
echo 'hello there' > inputs/b.txt
cat > p.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
static int seen;
int weight(const char *text) { return strstr(text, "magic") ? WEIGHT : 1; }
int first(const char *text) { return (unsigned char)text[0]; }
void work(const char *text) {
  if (first(text) == '!') abort();
  if (text[0] == '?') { struct timespec now; timespec_get(&now, TIME_UTC); printf("%ld\n", now.tv_nsec); }
  printf("%d %d\n", ++seen, weight(text));
}
#ifdef TARGET
int LLVMFuzzerTestOneInput(const char *data, size_t size) { char *text = strndup(data, size); seen = 0; work(text); free(text); return 0; }
#else
int main(int argc, char **argv) {
  char text[64] = "";
  FILE *file = fopen(argv[1], "r");
  fread(text, 1, 63, file);
  fclose(file);
  work(text);
  exit(0);
}
#endif
END
tacit-cc --tacit-fuzz -O1 -DWEIGHT=2 p.c -o old
tacit-cc --tacit-fuzz -O1 -DWEIGHT=3 p.c -o new
tacit-cc --tacit-fuzz -DTARGET -fsanitize=fuzzer -DWEIGHT=3 p.c -o target
clang-19 -DWEIGHT=2 p.c -o plain
[ "$(./new inputs/a.txt)" = '1 1' ]
[ "$(./target < inputs/a.txt)" = '1 1' ]

# Nothing here hangs, so no input may be taken for a hang on a busy machine.
fuzz=(tacit fuzz --timeout 60)
for program in new target; do
  exits 1 "${fuzz[@]}" --inputs inputs --first --time 300 --keep "by-$program" --against ./old -- "./$program" @@
  contains out 'weight got the same inputs and gave another result'
  [ "$(cat "by-$program"/differs-*.txt)" = magic ]
done
exits 1 "${fuzz[@]}" --inputs inputs --first --time 300 --against ./plain -- ./new @@
contains out 'the program wrote "1 3\n", where the old one wrote "1 2\n"'

echo '?' > inputs/noise.txt
echo '!crash' > inputs/crash.txt
search_until 'the program was killed by SIGABRT on "!"' 0 \
  "${fuzz[@]}" --inputs inputs --time SECONDS --against ./old -- ./old @@
contains out 'one version varies from run to run'
refused 'built with --tacit-fuzz' "${fuzz[@]}" --inputs inputs --against ./old -- ./plain @@
mkdir none
refused 'none: there are no inputs' "${fuzz[@]}" --inputs none -o x.tacit -- ./old @@

# Short examples set the length of inputs only at first.
mkdir short
for i in 1 2 3 4 5; do seq "$i" > "short/$i"; done
cat > room.c <<'END'
#include <stdio.h>
int kept(int size) { return size < ROOM ? size : ROOM; }
int main(void) { int size = 0; while (getchar() != EOF) size++; printf("%d\n", kept(size)); }
END
tacit-cc --tacit-fuzz -O1 -DROOM=100000 room.c -o roomy
tacit-cc --tacit-fuzz -O1 -DROOM=150 room.c -o tight
search_until 'kept got the same inputs' 1 \
  "${fuzz[@]}" --inputs short --first --time SECONDS --against ./roomy -- ./tight

printf 'tacit 2\nfunction first\n  # mine\n  ensures return < 128\n  ensures return != 33\n' > "$spec"
refute() {
  rm -rf kept
  "${fuzz[@]}" --inputs inputs --keep kept -o "$spec" "$@" -- ./old @@
}
search_until "$thousands inputs tried" 0 refute --time SECONDS
contains out 'violated on exit from first: return < 128'
lacks out 'return != 33' # only a crash breaks it
contains "$spec" '# mine'
[ "$(wc -c < kept/found/refutes-*)" = 1 ]
[ "$(cat kept/found/crash-*)" = '!' ]
lacks "$spec" unsteady

# A few of the inputs give the same lines, and none of the examples' accidents.
mkdir digits
for i in $(seq 40); do echo "$((i * 37))" > "digits/$i"; done
cat > count.c <<'END'
#include <stdio.h>
int is_digit(int c) { return c >= '0' && c <= '9'; }
int count(const char *text, int size) {
  int digits = 0;
  for (int i = 0; i < size; i++) digits += is_digit(text[i]);
  return digits;
}
int main(void) { char text[64]; printf("%d\n", count(text, fread(text, 1, 64, stdin))); }
END
tacit-cc --tacit-fuzz count.c -o count
reduce() {
  rm -rf few count.tacit
  "${fuzz[@]}" --inputs digits --keep few -o count.tacit "$@" -- ./count
}
search_until "$thousands inputs tried" 0 reduce --time SECONDS
lacks count.tacit unsteady
[ "$(find few -type f | wc -l)" -lt "$(sed -n 's/^runs //p' count.tacit)" ]
exits 0 tacit learn -o few.tacit -- sh -c 'for f in few/*; do ./count < "$f"; done'
for each in count.tacit few.tacit; do
  contains "$each" "return == (c >= '0' && c <= '9')"
  for input in 1 12x abc; do
    printf %s "$input" | exits 0 tacit check "$each" -- ./count
  done
done

"${fuzz[@]}" --inputs inputs --time 600 -o stopped.tacit -- ./old @@ > out &
await pgrep -f "$work/old"
kill -TERM $!
wait $!
contains stopped.tacit 'There is no figure for false alarms'
exits 1 pgrep -f "$work/old"

use_git
enter_new_repository project
rm ../inputs/{noise,crash}.txt
sed s/WEIGHT/2/ ../p.c > p.c
commit_all base
sed s/WEIGHT/3/ ../p.c > p.c
# No test reads this example, and finding it does not depend on the machine's speed.
echo 'a magic word' > ../inputs/c.txt
exits 1 tacit compare main --fuzz './p @@' --inputs ../inputs --time 1 --timeout 60 -- sh -c '$CC p.c -o p && ./p /dev/null'
contains out 'p.c:6: weight got the same inputs'
contains out 'in the new input "magic"'

# A gate that is stopped has not passed.
git checkout -q p.c
mkdir ../scratch
TMPDIR=$work/scratch tacit compare main --fuzz './p @@' --inputs ../inputs --time 600 -- sh -c '$CC p.c -o p && ./p /dev/null' > ../out 2>&1 &
await compgen -G "$work/scratch/*/tallies/*" > /dev/null
kill -TERM $!
exits 2 wait $!
contains ../out 'the search was stopped'

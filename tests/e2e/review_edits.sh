#!/usr/bin/env bash
# After `learn`, a review has samples. An edit is tested on those, on the names that the program has,
# and on the violations that were loaded.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdlib.h>
#include <string.h>
enum Mode { FAST, SAFE, ODD };
typedef struct Buf { int used; } Buf;
Buf *buf_new(void) { return calloc(1, sizeof(Buf)); }
void buf_free(Buf *b) { free(b); }
void buf_never_called(Buf *b) { b->used = 0; }
int buf_put(Buf *b, int offset, double share, enum Mode mode, const char *name) {
  return b->used += offset + (share > 0.5) + (mode == SAFE) + strlen(name);
}
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  for (int i = 0; i < 5; i++) {
    Buf *b = buf_new();
    for (int j = 0; j < 5; j++) buf_put(b, rand() % 65, rand() % 100 / 100.0, rand() % 2, &"abc"[rand() % 3]);
    if (argc > 2) buf_put(b, atoi(argv[2]), 2.5, ODD, argv[3]);
    buf_free(b);
  }
}
EOF
use_git
git init -q
tacit-cc a.c -o a
mkdir specs
spec=specs/a.tacit
umask 0
seq 60 | exits 0 tacit learn -o "$spec" -- xargs -n1 ./a
kept=specs/.tacit/samples/a.tacit.samples
[ "$(stat -c %a "$kept")" = 600 ] || fail "others may read the samples"
git status --porcelain --untracked-files=all > untracked
lacks untracked samples
exits 0 env -C / tacit review "$work/$spec" --html "$work/page.html"
contains page.html '"kind": "histogram"'
contains page.html '"./a '

typed=('offset <= 64' 'offset >= 0' 'share < 1.0' 'mode != ODD' 'size(name) <= 3')
printf '  requires %s\n' "${typed[@]}" > typed
sed -i "$(grep -n -m1 '^function buf_put' "$spec" | cut -d: -f1)r typed" "$spec"
cp "$spec" before.tacit
# edit STATUS MESSAGE OLD NEW [OPTION...]
edit() {
  exits "$1" tacit review "$spec" --edit "$(id_of "$3")" "${@:4}"
  contains out "$2"
  [ "$1" = 0 ] || cmp "$spec" before.tacit
  cp before.tacit "$spec"
}
edit 0 'Holds in 1,500 samples of 60 runs' 'offset <= 64' 'offset <= 100'
edit 2 ', in run ./a ' 'offset <= 64' 'offset <= 63'
edit 2 'is always true' 'offset <= 64' 'offset == 1 || 2'
edit 2 "there is no function 'buf_fre'; did you mean 'buf_free'?" 'final(buf_free)' 'final(buf_fre)'
edit 2 "there is no function 'release'" 'final(buf_free)' 'never_after(buf_put, release)'
edit 0 accepted 'final(buf_free)' 'never_after(buf_never_called, buf_free)'

# violate OFFSET LENGTH
violate() {
  keep_report report.json tacit check --format json "$spec" -- ./a 1 "$1" "$(printf "%$2s" '' | tr ' ' x)"
}
loaded=(--violations report.json)
RANDOM=26
for _ in 1 2; do
  offset=$((66 + RANDOM % 900)) length=$((5 + RANDOM % 50))
  violate "$offset" "$length"
  edit 2 "Refuted by the violation offset = $offset," 'offset <= 64' "offset < $offset" "${loaded[@]}"
  edit 0 Holds 'offset <= 64' "offset <= $offset" "${loaded[@]}"
  edit 2 'Refuted by the violation' 'size(name) <= 3' "size(name) < $length" "${loaded[@]}"
  edit 0 Holds 'size(name) <= 3' "size(name) <= $length" "${loaded[@]}"
done
violate -407 1200
edit 2 'offset = -407' 'offset >= 0' 'offset >= -406' "${loaded[@]}"
edit 2 '(1,200 elements)' 'size(name) <= 3' 'size(name) < 1200' "${loaded[@]}"
edit 2 'share = 2.5' 'share < 1.0' 'share < 2.25' "${loaded[@]}"
edit 2 'mode = ODD' 'mode != ODD' 'mode in {FAST, SAFE}' "${loaded[@]}"
edit 0 'too few values' 'offset >= 0' 'offset >= 0 || b->used > 0' "${loaded[@]}"

# Traces that are later than the samples take their place.
tacit run -- ./a 1
edit 0 'of 1 run' 'offset <= 64' 'offset <= 100'
rm -r .tacit

# A review goes on without samples that are damaged, and still knows the spec's names and the report.
for size in 0 16 30 $(($(stat -c %s "$kept") - 1)); do
  cp "$kept" whole
  truncate -s "$size" "$kept"
  edit 0 "warning: $kept: byte" 'offset <= 64' 'offset <= 100'
  mv whole "$kept"
done
rm "$kept"
edit 2 "did you mean 'buf_free'?" 'final(buf_free)' 'final(buf_fre)'
edit 2 'offset = -407' 'offset >= 0' 'offset >= -406' "${loaded[@]}"

# Nor does `learn` fail where it cannot keep them.
rm -r specs/.tacit
touch specs/.tacit
exits 0 tacit learn -o specs/b.tacit -- ./a 1
contains out "no samples were kept for 'tacit review'"

#!/usr/bin/env bash
# A spec survives edits: what is renamed or moved is matched, and what is gone is stale.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

mkdir v1 v2
cat > v1/a.c <<'EOF'
#include <stdlib.h>
#include <unistd.h>
struct Box { int width, area; };
int grow(struct Box *box, int by) { box->width += by; box->area = 3 * box->width; return box->width; }
int unused_later(int x) { return x + 1; }
int stamp(void) { return getpid(); }
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  struct Box box = {0, 0};
  for (int i = 0; i < 20; i++) grow(&box, rand() % 100);
  unused_later(rand());
  stamp();
}
EOF
tacit-cc v1/a.c -o a
learn 60 ./a
tacit run -- ./a 1
tacit infer
contains "$spec" 'unsteady   return'
exits 0 tacit check --strict "$spec" -- ./a 5

sed -e '1i // moved down' -e '/^int grow/s/box/b/g' -e '/^int grow/s/by/step/g' -e '/unused_later/d' v1/a.c > v2/a.c
tacit-cc v2/a.c -o a
exits 0 tacit check --strict "$spec" -- ./a 5
contains out 'did not run, or no longer exists: unused_later'
exits 2 tacit check --min-exercised 1 "$spec" -- ./a 5

sed -i 's/+= step/+= step + 1/' v2/a.c
tacit-cc v2/a.c -o a
exits 1 tacit check "$spec" -- ./a 5
contains out 'violated on exit from grow'
seq 1 60 | tacit run -o new -- xargs -n1 ./a
exits 1 tacit diff .tacit/traces new
head -n 1 out | grep 'grow got the same inputs and gave another result'
exits 0 tacit diff .tacit/traces .tacit/traces
cp "$spec" old.tacit
exits 0 tacit infer new --diff
contains out 'on exit from grow'
exits 1 tacit diff old.tacit "$spec"
exits 0 tacit diff "$spec" "$spec"

sed 's/area/surface/g' v1/a.c > v2/a.c
tacit-cc v2/a.c -o a
exits 0 tacit check old.tacit -- ./a 5
contains out "stale on exit from grow: there is no variable 'box->area' here"

# Where the result cannot be seen, other calls are a difference. Elsewhere they are only a note.
for result in 'void *':1 'long ':0; do
  for size in 8 9; do
    echo "void grow(int n) {} ${result%:*}make(void) { grow($size); return 0; } int main(void) { make(); }" > make.c
    tacit-cc make.c -o make
    tacit run --fresh -o "size$size" -- ./make
  done
  exits "${result#*:}" tacit diff size8 size9
  contains out 'make got the same inputs and called grow with other values'
done

#!/usr/bin/env bash
# Repeated samples are all counted, the functions that dominate are named, and lack of memory is an error.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > hot.c <<'END'
#include <stdlib.h>
struct Cell { int a, b, spare; };
int hot(const struct Cell *cell, int x) { return cell->a + cell->b + x; }
int cold(int x) { return x; }
int main(int argc, char **argv) {
  const struct Cell cell = {1, 2, 3};
  for (long i = cold(atol(argv[1])); i > 0; i--) hot(&cell, i == 5 ? 99 : i % 7);
}
END
tacit-cc -O1 hot.c -o hot
printf 'tacit 1\nfunction hot\n  requires x != 3\n  ensures return < 100\n' > "$spec"
broken 'x != 3' 10000 ./hot 70000
broken 'return < 100' 1 ./hot 70000

exits 0 tacit infer -o stored.tacit
exits 0 tacit learn -o live.tacit -- ./hot 70000
cmp stored.tacit live.tacit
lacks out exclude-function

exits 0 tacit learn -o live.tacit -- ./hot 10000000
contains out '--sample 100'
contains out 'exclude-function = hot'
lacks out cold

# The instances of a template are one function, and the advice works as it is given.
cat > boxes.cc <<'END'
template <typename T> struct Box { T value; T operator[](T more) const { return value + more; } };
int main() {
  for (int i = 0; i < 5000000; ++i) Box<int>{1}[i % 3], Box<long>{2}[i % 3];
}
END
tacit-c++ -w boxes.cc -o boxes
exits 0 tacit learn -o boxes.tacit -- ./boxes
grep exclude-function out > tacit.conf
[ "$(cat tacit.conf)" = '  exclude-function = Box<*>::operator[]' ]
tacit-c++ -w boxes.cc -o boxes
exits 0 tacit learn -o boxes.tacit -- ./boxes
lacks out exclude-function
rm tacit.conf

# Whatever runs out first, it is no abort.
python3 -c 'print("\n".join(",".join(f"v{c}" if r == 0 else str(r * c % 1009) for c in range(600)) for r in range(2000)))' > wide.csv
if ! nm "$bin/tacit" | grep '__[at]san_init' > /dev/null; then
  refused 'out of memory' bash -c 'ulimit -d 40000 && exec tacit infer wide.csv -o wide.tacit'
fi

#!/usr/bin/env bash
# Static and shared libraries, dlopen, a plain executable, LTO and sanitizers.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > shared.h <<'EOF'
inline int common(int x) { return x + 1; }
EOF
cat > one.cc <<'EOF'
#include "shared.h"
static int helper(int x) { return 1; }
extern "C" int one(const int *block) { return helper(0) + common(block[1]); }
EOF
cat > two.cc <<'EOF'
#include "shared.h"
static int helper(int x) { return 2; }
extern "C" int two(int x) { return helper(x) + common(x); }
EOF
cat > main.cc <<'EOF'
#include <cstdlib>
#include <dlfcn.h>
extern "C" int one(const int *), two(int);
int main(int, char **argv) {
  int *block = new int[3]{1, std::atoi(argv[1]), 3};
  one(block);
  delete[] block;
#ifdef OPEN
  for (int i = 0; i < 2; i++) {
    void *library = dlopen("./libtwo.so", RTLD_NOW);
    reinterpret_cast<int (*)(int)>(dlsym(library, "two"))(50 + std::atoi(argv[1]));
    dlclose(library);
  }
#else
  two(50 + std::atoi(argv[1]));
#endif
}
EOF
works() {
  learn 8 ./a
  [ "$(sections_of common)" = 1 ] || fail 'an inline function is one point'
  tacit show --format json "$spec" > out
  jq -e '[.invariants[] | select(.function == "helper" and .point == "exit") | [.file, .text]]
         == [["one.cc", "return == 1"], ["two.cc", "return == 2"]]' out
}
for flags in '-O2 -Wall -Werror' '-O2 -flto -fuse-ld=lld' '-O2 -flto=thin -fuse-ld=lld' '-O1 -no-pie' \
  '-O1 -static' '-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'; do
  # shellcheck disable=SC2086
  tacit-c++ $flags one.cc two.cc main.cc -o a
  works
done
held one 'size(block) == 3'

tacit-c++ -O2 -fPIC -c one.cc two.cc
ar rc libone.a one.o
tacit-c++ -shared -Wl,-z,defs two.o -o libtwo.so
for compiler in tacit-c++ clang++-19; do
  "$compiler" main.cc libone.a ./libtwo.so -o a
  works
  held one 'size(block) == 3'
  "$compiler" -DOPEN main.cc libone.a -o a
  works
done

# Under a plain executable too, freed and unset memory is missing, and pointers to free stay equal.
cat > cell.c <<'EOF'
#include <stdlib.h>
struct cell { long value, unset; };
void (*release)(void *) = free;
int drop(struct cell *c) { release(c); return release == free; }
EOF
cat > plain.c <<'EOF'
#include <stdlib.h>
extern void (*release)(void *);
int drop(long *);
int main(void) { long *c = malloc(16); c[0] = 7; return !drop(c) || release != free; }
EOF
tacit-cc -shared -fPIC cell.c -o libcell.so
for flags in -Wl,-z,lazy -Wl,-z,now -fno-plt -fsanitize=address; do
  gcc "$flags" plain.c ./libcell.so -o a
  tacit run --fresh -- ./a
  held drop 'requires c->value == 7'
  unknown drop 'requires c->unset == 0'
  unknown drop 'ensures c->value == 7'
done

# A library that needs nothing of libc's, behind another.
echo 'int inner(int x) { return x; }' > inner.c
echo 'int inner(int); int outer(void) { return inner(4); }' > outer.c
echo 'int outer(void); int main(void) { return outer() - 4; }' > top.c
tacit-cc -shared -fPIC -Wl,--as-needed inner.c -o libinner.so
gcc -shared -fPIC outer.c "$PWD/libinner.so" -o libouter.so
gcc top.c ./libouter.so -o a
tacit run --fresh -- ./a
held inner 'return == 4'

# The runtime's own use of dlsym neither clears the program's errors nor calls itself.
cat > errors.c <<'EOF'
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  dlsym(NULL, "absent"), dlsym(NULL, "absent_too");
  free(aligned_alloc(64, 64));
  printf("%d\n", dlerror() != NULL);
}
EOF
same_as_plain tacit-cc errors.c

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
  [ "$(grep -c '^function common' "$spec")" = 1 ] || fail 'an inline function is one point'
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
  "$compiler" -DOPEN main.cc libone.a -o a
  works
done

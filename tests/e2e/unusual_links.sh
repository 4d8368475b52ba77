#!/usr/bin/env bash
# What links with Clang links with tacit-cc, and one process is one run however it is linked.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > start.c <<'EOF'
#include <unistd.h>
static int seven(void) { return 7; }
void _start(void) { _exit(seven()); }
EOF
for linker in bfd lld; do
  tacit-cc -fuse-ld=$linker -nostartfiles start.c -o start
  exits 7 ./start
done
exits 0 tacit-cc -nostdlib start.c -lc -o start
[ ! -s out ]
exits 7 ./start
echo 'void _start(void) { __asm__("syscall" : : "a"(60), "D"(7)); }' > bare.c
exits 0 tacit-cc -nostdlib -static bare.c -o bare
contains out 'warning: this program cannot be recorded'
exits 7 ./bare

# Probes watch for exceptions, which the C++ library is not there to throw.
echo 'int other(int x) { return x; }' > other.cc
echo 'int other(int); int f(int x) { return other(x) + 1; } int main() { return f(2); }' > lean.cc
for flags in -O0 '-O2 -static' '-O2 -flto -fuse-ld=lld' '-fno-pic -no-pie'; do
  # shellcheck disable=SC2086
  same_as_plain tacit-c++ $flags -nostdlib++ lean.cc other.cc
done
echo 'int other(int x) { throw x; }' > other.cc
echo 'int other(int); int f(int x) { return other(x) + 1; }' > through.cc
echo 'int f(int); int main() { try { f(2); } catch (int) {} }' > catching.cc
tacit-c++ -O2 -static through.cc other.cc catching.cc -o catching
printf 'tacit 1\nfunction f\n  throws x == 3\n' > thrown.tacit
exits 1 tacit check thrown.tacit -- ./catching

# The executable hides the runtime from its library, which allocates and makes a guard page.
cat > part.c <<'EOF'
#include <stdlib.h>
#include <sys/mman.h>
int *make(int count) { return calloc(count, sizeof(int)); }
void guard(char *page) { mprotect(page, 4096, PROT_NONE); }
EOF
cat > whole.c <<'EOF'
int *make(int count);
void guard(char *page);
static char pages[8192] __attribute__((aligned(4096)));
int first(const int *values) { return values[0]; }
int is_set(const char *text) { return text != 0; }
int main(void) {
  guard(pages);
  return first(make(5)) + !is_set(pages);
}
EOF
echo '{ local: *; };' > nothing.map
tacit-cc -shared -fPIC part.c -o libpart.so
for hiding in --version-script=nothing.map --exclude-libs,ALL,--gc-sections,-s; do
  tacit-cc whole.c -Wl,$hiding -L. -lpart -Wl,-rpath,"$PWD" -o whole
  tacit run --fresh -- ./whole
  exits 0 tacit infer -o "$spec"
  contains out 'from 1 run.'
  held make 'count == 5'
  held first 'size(values) == 5'
done

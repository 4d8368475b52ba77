#!/usr/bin/env bash
# Code that another version of tacit-cc compiled is never left out in silence.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cc=${TACIT_CLANG:-clang-19}
echo 'int twice(int n) { return 2 * n; } int main(int n) { return twice(n) != 2; }' > now.c
tacit-cc -w now.c -o now
printf 'tacit 2\nfunction twice\n  ensures return == 2 * n\n' > "$spec"
exits 0 tacit check "$spec" -- sh -c 'seq 40 | xargs -P4 -I{} ./now'

# Each of these does what its kind of program does when it starts.
cat > runtime.c <<'EOF'
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) { close(open(getenv("TACIT_SESSION"), O_RDWR)); }
EOF
cat > numbered.c <<'EOF'
#include <dlfcn.h>
#include <stdlib.h>
void *__tacit_attach_v0(void *) __attribute__((weak));
void *__tacit_probes __attribute__((weak, visibility("hidden")));
__attribute__((constructor)) static void attach(void) {
  if (__tacit_probes) abort(); // its probes would call into a table that they do not know
  if (!__tacit_attach_v0) dlsym(dlopen(getenv("TACIT_RUNTIME"), RTLD_NOW), "__tacit_attach_v0");
}
EOF
cat > later.c <<'EOF'
void *ENTRY(const long *module);
__attribute__((constructor)) static void attach(void) { ENTRY((long[5]){1000}); }
EOF
"$cc" runtime.c -o with_runtime
"$cc" -c numbered.c
"$cc" -c -DENTRY=__tacit_attach later.c
"$cc" -c -DENTRY=__tacit_enforce later.c -o checks.o
for kind in numbered later checks; do
  tacit-cc -w now.c $kind.o -o with_$kind
done
for kind in runtime numbered later; do
  refused 'another version of tacit-cc compiled; rebuild' tacit check "$spec" -- sh -c "./now; ./with_$kind; ./now"
done
exits 0 ./with_later
refused 'rebuild it and its libraries' ./with_checks

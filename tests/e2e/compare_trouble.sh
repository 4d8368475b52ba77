#!/usr/bin/env bash
# `tacit compare` says what to do when it cannot compare, and leaves no checkout behind.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

use_git
build=(sh -c '$CC -Ilib a.c -o a && ./a')
refused 'compare needs a git working tree' tacit compare main -- true

git init -q -b main lib
echo 'static int f(int x) { return x + 1; }' > lib/f.h
git -C lib add .
git -C lib commit -qm one
enter_new_repository project
echo out > .gitignore
echo 'not C' > a.c
commit_all broken
printf '#include "f.h"\nint main(void) { return f(1) != 2; }\n' > a.c
git submodule -q add ../lib
git commit -qam works

refused "there is no revision \"mian\"" tacit compare mian -- true
refused 'ran no instrumented code' tacit compare main -- true
refused 'does not build' tacit compare main~ -- "${build[@]}"
contains out 'a.c:1:1: error'
keep_report ../sarif tacit compare main~ --format sarif -- "${build[@]}"
jq -e '.runs[0].invocations[0].executionSuccessful == false' ../sarif

# The base has the submodule as it was then.
sed -i 's/x + 1/x + 2/' lib/f.h
exits 1 tacit compare main -- "${build[@]}"
contains out 'lib/f.h:1: f got the same inputs'

# The kernel lets tacit watch the first run of each version, and no later one.
cat > "$work/strict.c" <<'END'
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_seccomp, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code});
  execv(words[1], words + 1);
}
END
tacit-cc "$work/strict.c" -o "$work/strict"
refused 'would not let tacit see' tacit compare main -- sh -c '$CC -Ilib a.c -o a && echo >> "$0/runs" &&
  if [ "$(wc -l < "$0/runs")" -gt 2 ]; then "$0/strict" ./a; else ./a; fi' "$work"

git clone -q --depth 1 "file://$PWD" ../shallow
cd ../shallow
refused 'git fetch --unshallow' tacit compare main~ -- "${build[@]}"
refused 'git submodule update --init' tacit compare main -- "${build[@]}"

tacit compare main -- sh -c 'touch "$0"; exec sleep 600' "$work/started" 2> out &
await test -e "$work/started"
[ -n "$(find "$XDG_CACHE_HOME" -name a.c)" ]
kill -TERM $!
exits 143 wait $!
[ -z "$(find "$XDG_CACHE_HOME" -name a.c)" ]

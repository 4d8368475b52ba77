#!/usr/bin/env bash
# A cross-compiled program is recorded and checked under an emulator, with any size of page.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

target=--target=aarch64-linux-gnu
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
cp "$root"/examples/queue/* .

# What was learned on this machine holds there, and catches a fault there.
tacit-cc -O2 queue.c simulate.c -o simulate
learn 60 ./simulate
tacit-cc $target -O2 queue.c simulate.c -o emulated
seq 1 5 | exits 0 tacit check --strict "$spec" -- xargs -n1 qemu-aarch64 ./emulated
sed 's/q->count >= q->capacity/q->count > q->capacity/' queue.c > faulty.c
mkdir faulty
mv faulty.c faulty/queue.c
cp queue.h simulate.c "$spec" faulty
(
  cd faulty
  tacit-cc $target -O2 queue.c simulate.c -o emulated
  exits 1 tacit check "$spec" -- qemu-aarch64 ./emulated 101
  contains out 'violated on exit from queue_put'
  tacit-cc $target -O2 --tacit-enforce="$spec" queue.c simulate.c -o enforcing
  exits 134 qemu-aarch64 ./enforcing 101
  contains out queue_put
)

cat > a.cc <<'EOF'
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
long last(int count, ...) {
  va_list list;
  va_start(list, count);
  long value = 0;
  for (int i = 0; i < count; i++) value = va_arg(list, long);
  va_end(list);
  return value;
}
int peek(const int *p, bool is_safe) { return is_safe ? *p : -1; }
std::string name(const std::map<int, int> &m, long double scale) { return std::to_string(m.size() * int(scale)); }
int twice(int x) { return 2 * x; }
int main() {
  last(9, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
  name({{2, 3}, {1, 4}}, 2.5L);
  const long page = sysconf(_SC_PAGESIZE);
  int *mapped = (int *)mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *mapped = 7;
  peek(mapped, true);
  munmap(mapped, page);
  peek(mapped, false);
  char *guarded = (char *)valloc(4 * page);
  mprotect(guarded, 1, PROT_NONE);
  peek((int *)(guarded + page - 8), false);
  for (int round = 0; round < 3; round++) {
    char *large = (char *)calloc(1, 3 << 20);
    for (int i = 0; i < 3 << 20; i += 999) if (large[i]++ != 0) return 1;
    free(large);
  }
  std::thread(twice, 1).join();
  if (fork() == 0) return twice(2) - 4;
  wait(nullptr);
  printf("%ld\n", page + twice(3) - 6);
}
EOF
tacit-c++ $target -O1 a.cc -o a
for page in 4096 16384 65536; do
  exits 0 tacit run --fresh -- qemu-aarch64 -p $page ./a
  grep -q 'cannot change host page size' out || contains out $page # as QEMU 9 and later say
  rm "$spec"
  exits 0 tacit infer --all
  held last 'return == va_args[8] && va_args[0] == 1 && va_args[7] == 8'
  held name 'm[].second == [4, 3] && scale == 2.5 && return == "4"'
  held peek '*p == 7'
  held twice 'return == 2 * x'
  exits 0 tacit export --to dtrace -o exported
  [ "$(cat exported/*.dtrace | grep -c 'twice.*:::EXIT[0-9]*$')" -ge 3 ]
  rm -r exported
done

use_installed
rm -r "$prefix/lib/tacit/aarch64"
exits 0 tacit-cc $target queue.c simulate.c -o bare
contains out 'cannot be recorded: this tacit has no runtime for aarch64'
exits 0 qemu-aarch64 ./bare 1

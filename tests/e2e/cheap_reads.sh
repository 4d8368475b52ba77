#!/usr/bin/env bash
# Wherever an object lies, and whoever hosts the library, reading it again takes no system call.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > cell.c <<'EOF'
struct cell { int value; };
int get(const struct cell *cell) { return cell->value; }
int is_set(const struct cell *cell) { return cell != 0; }
EOF
cat > host.c <<'EOF'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
enum { page = 4096, rw = PROT_READ | PROT_WRITE, anonymous = MAP_PRIVATE | MAP_ANONYMOUS };
int (*get)(int *), (*is_set)(int *);
void *(*volatile take)(size_t);
static _Thread_local int of_thread;
static void *use(void *cell) {
  for (int i = 0; i < 500; i++) *(int *)cell = 41, get(cell);
  return 0;
}
static void *lend_stack(void *unused) {
  int cell = 0;
  pthread_t other;
  is_set(&cell);
  pthread_create(&other, 0, use, &cell);
  pthread_join(other, 0);
  return 0;
}
static void on_fiber(void) { int cell; use(&cell); }
static void deeper(void) { int cells[100000]; use(cells); }
int main(int argc, char **argv) {
  void *early = mmap(0, page, rw, anonymous, -1, 0), *old = malloc(4);
  void *library = dlopen("./libcell.so", RTLD_NOW);
  get = dlsym(library, "get"), is_set = dlsym(library, "is_set"), take = malloc;
  use(take(4));
  use(early), use(old), use(&of_thread);
  use((char *)take(100 << 20) + (70 << 20));
  use(mmap(0, page, rw, anonymous, -1, 0));
  use((void *)syscall(SYS_mmap, 0, page, rw, anonymous, -1, 0));
  use((char *)mremap(mmap(0, page, rw, anonymous, -1, 0), page, 99 * page, MREMAP_MAYMOVE) + 50 * page);
  use(sbrk(page));
  use(dlsym(dlopen("./libplain.so", RTLD_NOW), "plain_data"));

  char *guarded = aligned_alloc(page, 2 * page);
  mprotect(guarded, 2 * page, PROT_NONE);
  for (int i = 0; i < 500; i++) is_set((int *)guarded);
  mprotect(guarded, page, rw);
  use(guarded);

  ucontext_t home, fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = mmap(0, 1 << 20, rw, anonymous | MAP_STACK, -1, 0), .ss_size = 1 << 20};
  fiber.uc_link = &home;
  makecontext(&fiber, on_fiber, 0);
  swapcontext(&home, &fiber);
  deeper();

  pthread_t thread;
  pthread_create(&thread, 0, lend_stack, 0);
  pthread_join(thread, 0);
  lend_stack(0);
  if (argc > 1) {
    const int file = fileno(tmpfile());
    use(ftruncate(file, page) == 0 ? mmap(0, page, rw, MAP_SHARED, file, 0) : 0);
  }
}
EOF
cat > own.c <<'EOF'
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
void *aligned_alloc(size_t alignment, size_t bytes) {
  return mmap(0, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
void *malloc(size_t bytes) { return aligned_alloc(1, bytes); }
void *calloc(size_t count, size_t bytes) { return malloc(count * bytes); }
void *realloc(void *old, size_t bytes) { return old ? memcpy(malloc(bytes), old, bytes) : malloc(bytes); }
void free(void *block) {}
EOF
echo 'int plain_data[4096];' > plain.c
echo 'int starts_the_runtime(int x) { return x; }' > start.c
tacit-cc -shared -fPIC cell.c -o libcell.so
tacit-cc -c start.c
gcc -shared -fPIC plain.c -o libplain.so
gcc -c -fno-builtin own.c host.c
printf 'tacit 1\nfunction get\n  ensures cell->value != 41\nfunction is_set\n  requires cell->value != -99\n' > "$spec"

# count_reads USES CMD...: every call must be seen with its value, in that many uses of 500 calls.
count_reads() {
  exits 1 tacit check --format json "$spec" -- strace -f -qq --seccomp-bpf -e process_vm_readv -o calls "${@:2}"
  [ "$(jq '[.runs[].violations[].count] | add' out)" = $(($1 * 500)) ] || fail "values were missed with: $link: $(cat out)"
  reads=$(grep -c 'process_vm_readv(' calls)
}
# A stack is found page by page, once. One place that the kernel read each time would add 500.
cheap() {
  count_reads 15 "$@"
  [ "$reads" -lt 400 ] || fail "$reads reads by the kernel with: $link: $*"
}
for link in 'gcc host.o' 'gcc -fno-pie -no-pie host.c' 'gcc host.o own.o' 'gcc host.o -lmimalloc' \
  'tacit-cc start.o host.o own.o' 'tacit-cc start.o host.o -lmimalloc' 'tacit-cc start.o host.o'; do
  $link -o host
  cheap ./host
done
cheap -E LD_PRELOAD=libmimalloc.so ./host

# Another process could shorten a mapped file, so the kernel reads that every time.
count_reads 16 ./host file
[ "$reads" -ge 500 ]

# Under a host that is not position-independent, unset and freed memory is missing too.
cat > fresh.c <<'EOF'
#include <dlfcn.h>
#include <stdlib.h>
void *(*volatile take)(size_t);
void (*volatile drop)(void *);
int main(void) {
  int (*is_set)(void *) = dlsym(dlopen("./libcell.so", RTLD_NOW), "is_set");
  take = malloc, drop = free;
  int *cell = take(sizeof *cell);
  is_set(cell);
  *cell = 1;
  drop(cell);
  return !is_set(cell);
}
EOF
gcc -fno-pie -no-pie fresh.c -o fresh
tacit run --fresh -- ./fresh
unknown is_set 'cell->value == 1'

#!/usr/bin/env bash
# A page that a probe has read may go away at any time, by any route, and probes do not crash on it.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > cell.c <<'EOF'
struct cell { int value; char rest[2000]; };
int live(const struct cell *cell) { return cell->value; }
int gone(const struct cell *cell) { return cell != 0; }
int racing(const struct cell *cell) { return cell != 0; }
EOF
cat > later.c <<'EOF'
#include <stdlib.h>
#include <sys/mman.h>
int plain_data[9999];
void unmap(void *at) { munmap(at, 4096); }
void release(void *block) { free(block); }
EOF
cat > host.c <<'EOF'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
enum { page = 4096, rw = PROT_READ | PROT_WRITE, anonymous = MAP_PRIVATE | MAP_ANONYMOUS };
int (*live)(void *), (*gone)(void *), (*racing)(void *);
static char *at;
static atomic_int turns;
static char *read_twice(void *cell) { *(int *)cell = 41, live(cell), live(cell); return at = cell; }
static char *fresh(void) { return read_twice(mmap(0, page, rw, anonymous, -1, 0)); }
static void *look(void *unused) { live(at), live(at); return 0; }
static void *lend_stack(void *unused) {
  int cell[999];
  pthread_t other;
  read_twice(cell);
  pthread_create(&other, 0, look, 0), pthread_join(other, 0);
  return 0;
}
static void flip(int unused) { mprotect(at, page, ++turns % 2 ? PROT_NONE : rw); }
static void *keep_flipping(void *unused) {
  while (turns < 4000) { flip(0); for (volatile int i = 0; i < 4000; i++) {} }
  return 0;
}
int main(void) {
  char *old_block = malloc(1 << 20), *old_mapping = mmap(0, page, rw, anonymous, -1, 0);
  void *cell = dlopen("./libcell.so", RTLD_NOW), *later = dlopen("./liblater.so", RTLD_LAZY);
  live = dlsym(cell, "live"), gone = dlsym(cell, "gone"), racing = dlsym(cell, "racing");
  void (*unmap)(void *) = dlsym(later, "unmap"), (*release)(void *) = dlsym(later, "release");

  munmap(fresh(), page), gone(at);
  unmap(fresh()), gone(at);
  unmap(read_twice(old_mapping)), gone(at);
  read_twice(old_block + 9 * page), release(old_block), gone(at);
  syscall(SYS_munmap, fresh(), page), gone(at);
  mprotect(fresh(), page, PROT_NONE), gone(at), gone(at);
  mprotect(at, page, rw), read_twice(at);
  mmap(at, page, PROT_NONE, anonymous | MAP_FIXED, -1, 0), gone(at);
  char *target = mmap(0, page, rw, anonymous, -1, 0);
  mremap(fresh(), page, page, MREMAP_MAYMOVE | MREMAP_FIXED, target), gone(at);
  read_twice((char *)dlsym(later, "plain_data") + 2 * page), dlclose(later), gone(at);
  read_twice((char *)sbrk(4 * page) + 2 * page), sbrk(-4 * page), gone(at);
  char *end = sbrk(4 * page);
  read_twice(end + 2 * page), brk(end), gone(at);
  char *huge = malloc(100 << 20);
  read_twice(huge + (90 << 20)), free(huge), malloc_trim(0), gone(at);

  const int file = fileno(tmpfile());
  if (ftruncate(file, page) != 0) return 1;
  read_twice(mmap(fresh(), page, rw, MAP_SHARED | MAP_FIXED, file, 0));
  if (ftruncate(file, 0) != 0) return 1;
  gone(at);

  madvise(fresh(), page, MADV_DONTFORK), read_twice(at);
  int status = 0;
  if (fork() == 0) _exit(!racing(at));
  if (wait(&status) < 0 || status != 0) return 1;

  fresh();
  signal(SIGALRM, flip);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
  while (turns < 300) racing(at);
  signal(SIGALRM, SIG_IGN);

  pthread_t thread;
  pthread_create(&thread, 0, keep_flipping, 0);
  while (turns < 4000) racing(at);
  pthread_join(thread, 0);

  pthread_attr_t too_large_to_keep;
  pthread_attr_init(&too_large_to_keep), pthread_attr_setstacksize(&too_large_to_keep, 100 << 20);
  pthread_create(&thread, &too_large_to_keep, lend_stack, 0), pthread_join(thread, 0), gone(at);
}
EOF
echo 'int starts_the_runtime(int x) { return x; }' > start.c
tacit-cc -shared -fPIC cell.c -o libcell.so
gcc -shared -fPIC later.c -o liblater.so
gcc -w -c host.c
echo 'tacit 1' > "$spec"
for link in 'gcc host.o' 'gcc -w -fno-pie -no-pie host.c' 'tacit-cc start.c host.o'; do
  $link -o host
  exits 0 tacit run --fresh -- ./host
  held live 'cell->value == 41'
  unknown gone 'cell->value == 41'
done

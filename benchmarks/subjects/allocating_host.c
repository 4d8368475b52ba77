/* Loads chain.c, and gives it memory: allocating_host malloc|mmap|sbrk|mprotect|stack|file
 * The stack is that of another thread than the one that reads it. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { page = 4096, read_write = PROT_READ | PROT_WRITE };
static char *pool;
static void *from_pool(unsigned long bytes) { return (pool += 32) - 32; }

static void *run(void *take) {
  int (*work)(void *) = dlsym(dlopen("./libchain.so", RTLD_NOW), "work");
  work(take);
  return NULL;
}

int main(int argc, char **argv) {
  _Alignas(16) char on_stack[page];
  if (!dlopen("./libchain.so", RTLD_NOW)) return 1;
  if (!strcmp(argv[1], "mmap")) pool = mmap(0, page, read_write, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (!strcmp(argv[1], "sbrk")) pool = sbrk(page);
  if (!strcmp(argv[1], "stack")) pool = on_stack;
  if (!strcmp(argv[1], "mprotect")) {
    pool = aligned_alloc(page, 2 * page);
    mprotect(pool, 2 * page, PROT_NONE);
    mprotect(pool, page, read_write);
  }
  if (!strcmp(argv[1], "file")) {
    const int file = fileno(tmpfile());
    if (ftruncate(file, page) != 0) return 1;
    pool = mmap(0, page, read_write, MAP_SHARED, file, 0);
  }
  pthread_t thread;
  pthread_create(&thread, NULL, run, pool ? (void *)from_pool : (void *)malloc);
  return pthread_join(thread, NULL);
}

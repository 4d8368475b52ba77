/* Shares many small calls among threads: threads THREADS CALLS */
#include <pthread.h>
#include <stdlib.h>

static long share;

static unsigned step(unsigned value, long round) { return value * 31 + (unsigned)round; }

static void *work(void *unused) {
  unsigned value = 1;
  for (long round = 0; round < share; round++) value = step(value, round);
  return value == 0 ? &share : unused;
}

int main(int argc, char **argv) {
  pthread_t threads[64];
  const int count = atoi(argv[1]);
  share = atol(argv[2]) / count;
  for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

/* Feeds a queue with random traffic: simulate SEED */
#include "queue.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  Queue *q = queue_new(2 + rand() % 30);
  for (int tick = 0; tick < 200; tick++) {
    int event = rand() % 20;
    if (event < 13)
      queue_put(q, 64 + rand() % 1437);
    else if (event < 19)
      queue_get(q);
    else
      queue_drain(q, rand() % 12);
  }
  assert(q->sent <= q->offered);
  printf("sent %ld, dropped %ld\n", q->sent, q->dropped);
  queue_free(q);
  return 0;
}

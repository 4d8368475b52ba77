/* A bounded queue of packet sizes, with the counters that a network driver would keep. */
#ifndef QUEUE_H
#define QUEUE_H

#include <stdbool.h>

typedef struct {
  int *slots;
  int capacity;
  int head;
  int count;
  long offered;
  long dropped;
  long sent;
} Queue;

Queue *queue_new(int capacity);
void queue_free(Queue *q);
/* Returns false, and counts a drop, if the queue is full. */
bool queue_put(Queue *q, int size);
/* Returns -1 if the queue is empty. */
int queue_get(Queue *q);
/* Takes up to n packets, and returns how many it took. */
int queue_drain(Queue *q, int n);

#endif

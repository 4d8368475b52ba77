#include "queue.h"

#include <stdlib.h>

Queue *queue_new(int capacity) {
  Queue *q = calloc(1, sizeof *q);
  q->slots = calloc(capacity, sizeof *q->slots);
  q->capacity = capacity;
  return q;
}

void queue_free(Queue *q) {
  free(q->slots);
  free(q);
}

bool queue_put(Queue *q, int size) {
  q->offered++;
  if (q->count >= q->capacity) {
    q->dropped++;
    return false;
  }
  q->slots[(q->head + q->count) % q->capacity] = size;
  q->count++;
  return true;
}

int queue_get(Queue *q) {
  if (q->count == 0)
    return -1;
  int size = q->slots[q->head];
  q->head = (q->head + 1) % q->capacity;
  q->count--;
  q->sent++;
  return size;
}

int queue_drain(Queue *q, int n) {
  int taken = 0;
  while (taken < n && queue_get(q) >= 0)
    taken++;
  return taken;
}

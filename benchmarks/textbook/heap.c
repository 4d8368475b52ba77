/* Heap: all(items[(index - 1) / 2] <= items[])
 * Heap: count >= 0
 * Heap: count <= capacity
 * push: h->count == orig(h->count) + 1
 * push: ensures value in h->items
 * push: subset(orig(h->items), h->items)
 * pop: requires h->count > 0
 * pop: h->count == orig(h->count) - 1
 * pop: return == min(orig(h->items))
 * pop: subset(h->items, orig(h->items))
 */
#include "inputs.h"

typedef struct { int *items; int count, capacity; } Heap;

void push(Heap *h, int value) {
  int i = h->count++;
  for (; i > 0 && h->items[(i - 1) / 2] > value; i = (i - 1) / 2)
    h->items[i] = h->items[(i - 1) / 2];
  h->items[i] = value;
}

int pop(Heap *h) {
  int top = h->items[0], last = h->items[--h->count], i = 0;
  for (int child; (child = 2 * i + 1) < h->count; i = child) {
    if (child + 1 < h->count && h->items[child + 1] < h->items[child])
      child++;
    if (last <= h->items[child])
      break;
    h->items[i] = h->items[child];
  }
  h->items[i] = last;
  return top;
}

int main(int argc, char **argv) {
  START();
  Heap h = {.capacity = PICK(2, 12)};
  h.items = malloc(h.capacity * sizeof(int));
  REPEAT(30) {
    if (h.count < h.capacity && rand() % 3)
      push(&h, PICK(0, 200) - 100);
    else if (h.count > 0)
      pop(&h);
  }
}

/* Ring: 0 <= count && count <= capacity
 * Ring: 0 <= head && head < capacity
 * put: orig(r->count) < r->capacity ==> r->count == orig(r->count) + 1
 * put: orig(r->count) < r->capacity ==> return
 * put: orig(r->count) == r->capacity ==> !return && unchanged(r->count)
 * put: unchanged(r->head, r->capacity)
 * get: requires r->count > 0
 * get: r->count == orig(r->count) - 1
 * get: r->head == (orig(r->head) + 1) % r->capacity
 * get: return == r->data[orig(r->head)]
 */
#include "inputs.h"

typedef struct { int *data; int capacity, head, count; } Ring;

bool put(Ring *r, int value) {
  if (r->count == r->capacity)
    return false;
  r->data[(r->head + r->count) % r->capacity] = value;
  r->count++;
  return true;
}

int get(Ring *r) {
  int value = r->data[r->head];
  r->head = (r->head + 1) % r->capacity;
  r->count--;
  return value;
}

int main(int argc, char **argv) {
  START();
  Ring r = {.capacity = PICK(1, 9)};
  r.data = calloc(r.capacity, sizeof(int));
  REPEAT(40) {
    if (r.count == 0 || rand() % 5 < 3)
      put(&r, PICK(0, 200) - 100);
    else
      get(&r);
  }
}

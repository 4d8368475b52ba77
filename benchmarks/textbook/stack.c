/* Stack: 0 <= size && size <= capacity
 * push: s->size == orig(s->size) + 1
 * push: s->data[s->size - 1] == value
 * push: prefix(orig(s->data), s->data)
 * pop: requires s->size > 0
 * pop: s->size == orig(s->size) - 1
 * pop: return == orig(s->data[s->size - 1])
 * pop: prefix(s->data, orig(s->data))
 */
#include "inputs.h"

typedef struct { int *data; int size, capacity; } Stack;

void push(Stack *s, int value) {
  if (s->size == s->capacity)
    s->data = realloc(s->data, (s->capacity *= 2) * sizeof(int));
  s->data[s->size++] = value;
}

int pop(Stack *s) { return s->data[--s->size]; }

int main(int argc, char **argv) {
  START();
  Stack s = {malloc(sizeof(int)), 0, 1};
  int turns = PICK(5, 30);
  REPEAT(turns) {
    if (s.size == 0 || rand() % 3)
      push(&s, PICK(0, 200) - 100);
    else
      pop(&s);
  }
}

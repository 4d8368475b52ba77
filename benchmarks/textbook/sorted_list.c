/* List: length == size(head[->next])
 * List: sorted(head[->next].key)
 * insert: list->length == orig(list->length) + 1
 * insert: ensures key in list->head[->next].key
 * erase: ensures return ==> list->length == orig(list->length) - 1
 * erase: ensures !return ==> !(key in list->head[->next].key)
 */
#include "inputs.h"

typedef struct Node { int key; struct Node *next; } Node;
typedef struct { Node *head; int length; } List;

void insert(List *list, int key) {
  Node **link = &list->head, *node = malloc(sizeof *node);
  while (*link && (*link)->key < key)
    link = &(*link)->next;
  *node = (Node){key, *link};
  *link = node;
  list->length++;
}

bool erase(List *list, int key) {
  for (Node **link = &list->head; *link; link = &(*link)->next)
    if ((*link)->key == key) {
      *link = (*link)->next;
      list->length--;
      return true;
    }
  return false;
}

int main(int argc, char **argv) {
  START();
  List list = {0};
  REPEAT(30) {
    if (rand() % 2)
      insert(&list, PICK(0, 15));
    else
      erase(&list, PICK(0, 15));
  }
}

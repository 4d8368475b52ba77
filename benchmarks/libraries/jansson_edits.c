// Sets and deletes the keys of objects at random, and prints what is found in them.
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

enum { EDITS = 300, KEYS = 60 };

int main(int argc, char** argv) {
  srand(atoi(argv[argc - 1]));
  json_object_seed(1);
  json_t* objects[] = {json_object(), json_loads("{\"k1\":1,\"k2\":{\"a\":2}}", 0, NULL)};
  for (int i = 0; i < EDITS; ++i) {
    json_t* object = objects[rand() % 2];
    char key[16];
    snprintf(key, sizeof key, "k%d", rand() % KEYS);
    const int choice = rand() % 100;
    if (choice == 0) {
      json_object_clear(object);
    } else if (choice == 1) {
      json_object_update(objects[0], objects[1]);
    } else if (choice < 35) {
      printf("%d", json_object_del(object, key));
    } else {
      printf("%d", json_object_get(object, key) != NULL);
      json_object_set_new(object, key, json_integer(i));
    }
    if (i % 30 == 29) {
      printf("%zu %s\n", json_object_size(object), json_dumps(object, JSON_COMPACT));
    }
  }
  json_decref(objects[0]);
  json_decref(objects[1]);
}

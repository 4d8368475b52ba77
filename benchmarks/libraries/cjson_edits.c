// Edits arrays and objects at random, and prints them.
#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

enum { EDITS = 120 };

static cJSON* fresh_item(int number) {
  const int numbers[] = {number, 1, 2};
  const float floats[] = {0.5F, 1.5F, 2.5F};
  const double doubles[] = {0.25, 1.25, 2.25};
  const char* const texts[] = {"x", "y", "z"};
  switch (rand() % 7) {
  case 0:
    return cJSON_CreateIntArray(numbers, 1 + rand() % 3);
  case 1:
    return cJSON_CreateFloatArray(floats, 1 + rand() % 3);
  case 2:
    return cJSON_CreateDoubleArray(doubles, 1 + rand() % 3);
  case 3:
    return cJSON_CreateStringArray(texts, 1 + rand() % 3);
  case 4:
    return cJSON_Parse("{\"a\":[1,2,3],\"b\":{},\"c\":[]}");
  default:
    return cJSON_CreateNumber(number);
  }
}

static cJSON* any_container(cJSON* item) {
  const int size = cJSON_GetArraySize(item);
  cJSON* inner = size == 0 ? NULL : cJSON_GetArrayItem(item, rand() % size);
  return (cJSON_IsArray(inner) || cJSON_IsObject(inner)) && rand() % 3 > 0 ? any_container(inner)
                                                                           : item;
}

static void edit(cJSON* container, int number) {
  char name[16];
  snprintf(name, sizeof name, "k%d", number);
  const int size = cJSON_GetArraySize(container);
  const int place = size == 0 ? 0 : rand() % size;
  cJSON* item = cJSON_GetArrayItem(container, place);
  const int choice = item == NULL ? 0 : rand() % 6;
  if (choice == 1) {
    cJSON_Delete(cJSON_DetachItemViaPointer(container, item));
  } else if (cJSON_IsObject(container) && choice == 2) {
    cJSON_ReplaceItemInObject(container, item->string, fresh_item(number));
  } else if (cJSON_IsObject(container)) {
    cJSON_AddItemToObject(container, name, fresh_item(number));
  } else if (choice == 2) {
    cJSON_ReplaceItemInArray(container, place, fresh_item(number));
  } else if (choice == 3) {
    cJSON_InsertItemInArray(container, place, cJSON_Duplicate(item, 1));
  } else if (choice == 4) {
    cJSON_AddItemToArray(container, cJSON_DetachItemFromArray(container, place));
  } else {
    cJSON_AddItemToArray(container, fresh_item(number));
  }
}

int main(int argc, char** argv) {
  srand(atoi(argv[argc - 1]));
  cJSON* root = cJSON_Parse("[[1,2],{\"p\":1,\"q\":[3]},4]");
  for (int i = 0; i < EDITS; ++i) {
    edit(any_container(root), i);
    if (i % 20 == 19) {
      puts(cJSON_PrintUnformatted(root));
    }
  }
  cJSON_Delete(root);
}

/* A libFuzzer target for examples/queue. It asserts nothing: the compiled-in spec is its oracle. */
#include "../queue/queue.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0) return 0;
  Queue *q = queue_new(4 + data[0] % 8);
  for (size_t i = 1; i < size; i++) {
    if (data[i] < 64)
      queue_get(q);
    else
      queue_put(q, 5 * data[i]);
  }
  queue_free(q);
  return 0;
}

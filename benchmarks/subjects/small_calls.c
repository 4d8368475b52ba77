/* Many calls of two small functions, whose samples rarely repeat: small_calls CALLS */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef STEP
#define STEP 1
#endif

struct statistics {
  int64_t count;
  int64_t sum;
  int32_t least;
  int32_t greatest;
};

static uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 33);
}

static void update(struct statistics *s, int32_t value) {
  s->count += STEP;
  s->sum += value;
  if (value < s->least) s->least = value;
  if (value > s->greatest) s->greatest = value;
}

int main(int argc, char **argv) {
  const long calls = argc > 1 ? atol(argv[1]) : 0;
  uint64_t state = 1;
  struct statistics s = {0, 0, INT32_MAX, INT32_MIN};
  for (long i = 0; i < calls; i += 2) update(&s, (int32_t)next_random(&state));
  printf("%ld %ld %d %d\n", (long)s.count, (long)s.sum, s.least, s.greatest);
  return 0;
}

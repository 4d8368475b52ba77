#!/usr/bin/env bash
# Two recordings of a work pool do not differ, whichever thread took which job. A fault in a job does.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > pool.c <<'END'
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
struct Pool { pthread_mutex_t lock; int next, jobs; long sum; };
int take(struct Pool *p) {
  pthread_mutex_lock(&p->lock);
  int job = p->next < p->jobs ? p->next++ : -1;
  pthread_mutex_unlock(&p->lock);
  return job;
}
int score(int job) { return job * FACTOR % 101; }
void add(struct Pool *p, int value) { pthread_mutex_lock(&p->lock); p->sum += value; pthread_mutex_unlock(&p->lock); }
void *work(void *pool) {
  for (int job; (job = take(pool)) >= 0; sched_yield()) add(pool, score(job));
  return 0;
}
int main(int argc, char **argv) {
  struct Pool pool = {PTHREAD_MUTEX_INITIALIZER, 0, 200 + atoi(argv[1])};
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, &pool);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
  printf("%ld\n", pool.sum);
}
END
for version in first:3 second:3 faulty:4; do
  tacit-cc -O1 -DFACTOR="${version#*:}" pool.c -o pool -pthread
  seq 20 | tacit run -o "${version%:*}" -- xargs -n1 ./pool > /dev/null
done
exits 0 tacit diff first second
contains out '20 pairs of runs compared: 0 differ'
exits 1 tacit diff first faulty
head -n 1 out | grep 'score got the same inputs and gave another result'

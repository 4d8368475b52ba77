#!/usr/bin/env bash
# Records threads that share no data, with the runtime itself compiled under TSan. So any race is the
# runtime's own. scripts/test-sanitized.sh runs this.
# shellcheck source=prelude.sh
source "$(dirname "$0")/prelude.sh"

cat > a.c <<'EOF'
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tacit.h>
struct node { int value; struct node *next; };
int sum(const int *a, int n) { int s = 0; while (n--) s += a[n]; return s; }
int length(const struct node *list, const char *name) { return list ? 1 + length(list->next, name) : 0; }
void *work(void *unused) {
  for (int i = 0; i < 20000; i++) {
    int local[4] = {i}, *heap = calloc(1 + i % 9, sizeof *heap);
    struct node last = {i}, first = {1, &last};
    sum(local, 4), sum(heap, 1 + i % 9), length(&first, "name");
    free(heap);
  }
  return unused;
}
int main(void) {
  for (int round = 0; round < 3; round++) {
    pthread_t threads[6];
    for (int i = 0; i < 6; i++) pthread_create(&threads[i], NULL, work, NULL);
    tacit_begin_run("while the threads work");
    tacit_check_run();
    for (int i = 0; i < 6; i++) pthread_join(threads[i], NULL);
  }
}
EOF
clang++-19 -std=c++20 -O1 -g -fsanitize=thread -fno-exceptions -I "$root" -c "$root"/runtime/*.cc "$root"/runtime/*/*.cc
tacit-cc -O1 -g -fsanitize=thread -c a.c
clang-19 -fsanitize=thread ./*.o -o a
printf 'tacit 1\nfunction length\n  ensures return == size(list[->next]) || list == NULL\n' > "$spec"
TSAN_OPTIONS='' exits 0 tacit check "$spec" -- ./a
lacks out ThreadSanitizer
echo 'passed: the runtime'

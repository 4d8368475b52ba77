#!/usr/bin/env bash
# The code says how to read what a type cannot.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.c <<'EOF'
#include <stdarg.h>
#include <stdlib.h>
struct value { enum { WHOLE, REAL } tag; union { int whole; double real; } as; };
struct packet { int length; short data[]; };
struct job { int done; };
int whole_of(const struct value *v) { return v->tag == WHOLE ? v->as.whole : -1; }
int last_of(const struct packet *p) { return p->data[p->length - 1]; }
void finish(void *context) { ((struct job *)context)->done += 2; }
int spanned(const char *begin, const char *end) { int n = 0; while (begin < end) n += *begin++ != 0; return n; }
long total(int count, ...) {
  va_list list;
  long sum = 0;
  va_start(list, count);
  for (int i = 0; i < count; i++) sum += va_arg(list, int);
  va_end(list);
  return sum;
}
__int128 next(__int128 x) { return x + 1; }
long double twice(long double x) { return x + x; }
int released;
static void release(int *count) { released += *count; }
void scoped(int n) { __attribute__((cleanup(release))) int count = n; }
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  for (int i = 0; i < 10; i++) {
    int n = 1 + rand() % 9;
    struct value v = {WHOLE, {.whole = rand() % 999}};
    if (rand() % 3 == 0) v = (struct value){REAL, {.real = rand() / 7.0}};
    whole_of(&v);
    struct packet *p = malloc(sizeof *p + n * sizeof(short));
    for (p->length = 0; p->length < n;) p->data[p->length++] = rand() % 999;
    last_of(p);
    struct job job = {rand() % 99};
    finish(&job);
    char letters[9] = "abcdefghi";
    spanned(letters, letters + n);
    total(1 + rand() % 8, rand() % 99, rand() % 99, rand() % 99, rand() % 99, rand() % 99, rand() % 99, rand() % 99, rand() % 99);
    next(rand());
    twice(rand() / 8.0L);
    scoped(rand() % 999);
  }
}
EOF
cat > b.cc <<'EOF'
#include <coroutine>
#include <cstdlib>
#include <vector>
struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
Task ranged(int low, int high) { if (low < high) co_return; }
using Iterator = std::vector<int>::const_iterator;
int added(Iterator first, Iterator last) { int sum = 0; for (; first != last; ++first) sum += *first; return sum; }
int main(int, char **argv) {
  srand(atoi(argv[1]));
  for (int i = 0; i < 10; i++) {
    std::vector<int> v(3 + rand() % 9);
    for (int &each : v) each = rand() % 99;
    added(v.begin() + 1, v.end() - 1);
    ranged(v[0], v[0] + v[1]);
  }
}
EOF
for level in -O0 -O2; do
  tacit-cc "$level" a.c -o a
  learn 40 ./a
  states whole_of 'v->tag == WHOLE ==> return == v->as.whole'
  states last_of 'return == p->data[p->length - 1]'
  states finish 'context->done == orig(context->done) + 2'
  states spanned 'return == size(begin)'
  states total 'return == sum(va_args)'
  states next 'return == x + 1'
  states twice 'approx(return, 2 * x)'
  states scoped 'released == orig(released) + n'

  tacit-c++ -std=c++20 "$level" b.cc -o b
  learn 40 ./b
  states added 'return == sum(first)'
  states ranged 'low <= high'
done

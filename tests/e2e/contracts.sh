#!/usr/bin/env bash
# Types, preconditions and results get their lines enforced, whatever things are called.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.cc <<'EOF'
#include <cstdlib>
#include <memory>
#include <vector>
struct Span { int low, high; };
std::unique_ptr<Span> ordered(int a, int b) {
  auto span = std::make_unique<Span>();
  span->low = a < b ? a : b;
  span->high = a < b ? b : a;
  return span;
}
class Pile {
  struct Node { int value; Node *below; };
  Node *top = nullptr;
  int count = 0;
public:
  void push(int value) { top = new Node{value, top}, ++count; }
  void pop() {
    if (count == 0) return;
    Node *old = top;
    top = old->below, --count;
    delete old;
  }
  std::vector<int> values() const {
    std::vector<int> all;
    for (Node *node = top; node != nullptr; node = node->below) all.push_back(node->value);
    return all;
  }
};
struct Page { size_t busy_size, freed_size; };
void take(Page *page, size_t size) { page->busy_size += size; }
bool give_back(Page *page, size_t size) {
  page->freed_size += size;
  return page->freed_size == page->busy_size;
}
int sum_between(const int *values, int from, int to) {
  int sum = 0;
  for (int i = from; i < to; i++) sum += values[i];
  return sum;
}
int flush(int x, int *flushed) {
  if (x <= LIMIT) return 0;
  *flushed += x;
  return 0;
}
int main(int, char **argv) {
  srand(atoi(argv[1]));
  Pile pile;
  Page page{};
  int flushed = 0, values[20] = {};
  for (int i = 0; i < 12; i++) {
    ordered(rand() % (9 * LIMIT), rand() % (9 * LIMIT));
    rand() % 3 ? pile.push(rand() % 99) : pile.pop();
    pile.values();
    take(&page, 1 + rand() % LIMIT);
    give_back(&page, rand() % (page.busy_size - page.freed_size + 1));
    int from = rand() % 10;
    values[from] = rand() % 99;
    sum_between(values, from, from + rand() % 10);
    flush(rand() % (2 * LIMIT), &flushed);
  }
}
EOF
enforces() {
  exits 0 tacit why enforced.tacit "$1" "$2"
  grep -qE 'the spec states it|follows from$' out || fail "$(cat out "$spec")"
}
RANDOM=3
for _ in 1 2; do
  limit=$((5 + RANDOM % 40))
  tacit-c++ -DLIMIT="$limit" a.cc -o a
  rm -f "$spec"
  learn 60 ./a
  grep -v '^ *observed' "$spec" > enforced.tacit
  enforces ordered 'return->low == min(a, b)'
  enforces ordered 'return->high == max(a, b)'
  enforces Pile::values 'size(return) == count'
  enforces Pile 'count == 0 ==> top == NULL'
  enforces Page 'busy_size >= freed_size'
  enforces sum_between 'requires from <= to'
  contains enforced.tacit 'ensures    return == 0 '
  lacks "$spec" '==> return == 0'
done

# Other names give the same lines.
for pair in count:flags busy_size:length top:argv; do
  sed -i "s/\b${pair%:*}\b/${pair#*:}/g" a.cc enforced.tacit
done
tacit-c++ -DLIMIT="$limit" a.cc -o a
rm "$spec"
learn 60 ./a
lines() { tacit show --status enforced --format json "$1" | jq -r '.invariants[].text' | sort; }
diff <(lines enforced.tacit) <(lines "$spec")

sed "s/jar_open/f$RANDOM/; s/jar_close/jar_init/" "$root/tests/jar.c" > jar.c
tacit-cc jar.c -o jar
rm "$spec"
learn 60 ./jar
grep -qE '^ +observed +order followed_by\(f[0-9]+, jar_init\)' "$spec" || fail "$(cat "$spec")"

#!/usr/bin/env bash
# What all the callers of a function make sure of is its precondition, however few runs reach it.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > shop.c <<'EOF'
#include <stdlib.h>
enum kind { FRUIT, BREAD, MILK, SOAP };
struct item { enum kind kind; int price; };
struct cart { int count, room, total; };
static void weigh(struct item *item) { item->price *= 2; }
static void chill(struct item *item) { item->price += 1; }
static void take(struct cart *cart, int price) { cart->total += price; }
static int label(enum kind which) { return 7 * which; }
static int relabel(enum kind which) { return label(which); }
static int quoted(const char *text) { return text[1]; }
static void visit(int at, int count, int *sum) { *sum += count - at; }
static void stepped(int at, int count, int *sum) { *sum += count - at; }
static void cleared(struct cart *cart) { cart->total = 0; }
static void add(struct cart *cart) { cart->count++; }
static void sometimes(int amount, int *sum) { *sum += amount; }
static void handed_on(int amount, int *sum) { *sum += amount; }
void (*hook)(int, int *) = handed_on;
void shop(struct cart *cart, struct item *item, const char *note, int n) {
  int sum = 0;
  switch (item->kind) {
  case FRUIT: weigh(item); break;
  case BREAD: sum = relabel(BREAD);
  case MILK: chill(item); break;
  default: sum = relabel(SOAP);
  }
  if (note[0] == '"') sum += quoted(note);
  for (int i = 0; i < n; i++) visit(i, n, &sum);
  for (int i = 0; i < n;) { i++; stepped(i, n + 1, &sum); }
  if (n > 3) sometimes(n, &sum), handed_on(n, &sum);
  sometimes(n, &sum);
  if (cart->count >= cart->room) return;
  take(cart, item->price);
  add(cart);
  cleared(cart);
}
int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  struct cart cart = {.room = 900};
  for (int i = 0; i < 30; i++) {
    struct item item = {rand() % 4, rand() % 50};
    shop(&cart, &item, rand() % 2 ? "\"a\"" : "b", 4 + rand() % 9);
  }
}
EOF
tacit-cc shop.c -o shop
learn 3 ./shop
tacit show --format json "$spec" |
  jq -r '.invariants[] | select(.guarded and .enforced) | "\(.function): \(.text)"' | sort > guarded
diff - guarded <<'EOF'
add: cart->count < cart->room
chill: item->kind in {BREAD, MILK}
label: which in {BREAD, SOAP}
quoted: text[0] == '"'
relabel: which in {BREAD, SOAP}
take: cart->count < cart->room
visit: at < count
weigh: item->kind == FRUIT
EOF

# The callee shows a fault in its caller's test.
sed 's/case FRUIT: weigh(item); break;/case FRUIT: weigh(item);/' shop.c > faulty.c
mv faulty.c shop.c
tacit-cc shop.c -o shop
exits 1 tacit check --verbose "$spec" -- ./shop 1
contains out 'on entry to chill: item->kind in {BREAD, MILK}'

# A test that the caller may undo, or that means something else in the callee, proves nothing.
cat > undone.c <<'EOF'
#include <stdlib.h>
#include <string.h>
struct queue { int count; };
static int after_callback(struct queue *q) { return q->count > 1; }
static int after_memset(struct queue *q) { return q->count > 1; }
static int after_deep_store(struct queue *q) { return q->count > 1; }
static int after_alias(int n) { return n > 1; }
static int converted(int n) { return n > 11; }
static int wrapped(unsigned now, unsigned then) { return now > 1 && then > 1; }
static int narrowed(unsigned char byte) { return byte > 1; }
static int shadowed(int n) { return n > 1; }
static int continued(int n) { return n > 1; }
static int proved(struct queue *q) { return q->count > 1; }
void keep(struct queue *q) {}
void drain(struct queue *q) { q->count = 0; }
void third(struct queue *q) { drain(q); }
void second(struct queue *q) { third(q); }
void first(struct queue *q) { second(q); }
void by_callback(struct queue *q, void (*back)(struct queue *)) { if (q->count > 0) back(q), after_callback(q); }
void by_memset(struct queue *q, int rare) { if (q->count <= 0) return; if (rare) memset(q, 0, sizeof *q); after_memset(q); }
void by_depth(struct queue *q, int rare) { if (q->count <= 0) return; if (rare) first(q); after_deep_store(q); }
void by_alias(int n, int rare) { int *p = &n; if (n <= 0) return; if (rare) *p = 0; after_alias(n); }
void by_cast(int n) { if ((unsigned)n >= 10) converted(n); }
void by_wrap(unsigned now, unsigned then) { if (now - then > 5) wrapped(now, then); }
void by_width(int n) { if (n != 0) narrowed(n); }
void by_scope(int n, int m) { { int n = m; if (n <= 0) return; } shadowed(n); }
void by_continue(int n) { do { if (n <= 0) continue; } while (0); continued(n); }
void by_pure_call(struct queue *q, const char *text) { if (q->count > 0 && strlen(text) < 9) proved(q); }
int main(int argc, char **argv) {
  for (int n = 1; n < 9 + atoi(argv[1]); n++) {
    struct queue q = {n};
    by_callback(&q, keep), by_memset(&q, 0), by_depth(&q, 0), by_alias(n, 0), by_cast(10 + n);
    by_wrap(100 + 2 * n, n), by_width(n), by_scope(n, n), by_continue(n), by_pure_call(&q, "a");
  }
}
EOF
rm "$spec"
tacit-cc undone.c -o undone
learn 3 ./undone
tacit show --format json "$spec" | jq -r '.invariants[] | select(.guarded) | "\(.function): \(.text)"' > guarded
diff - guarded <<< 'proved: q->count > 0'

# An accessor stands for its field, and a method shares its caller's members.
cat > tokens.cc <<'EOF'
#include <cstdlib>
namespace {
enum Sort { word, number, stop };
struct Token { Sort sort() const { return sort_; } Sort sort_; int value; };
struct Reader {
  void read(const Token &token) {
    if (token.sort() == number && depth > 0) total += value_of(token);
    depth = rand() % 4;
  }
  int value_of(const Token &token) const { return token.value / depth; }
  int depth = 0, total = 0;
};
}
int main(int, char **argv) {
  srand(atoi(argv[1]));
  Reader reader;
  for (int i = 0; i < 40; i++) reader.read({Sort(rand() % 3), rand() % 99});
}
EOF
rm "$spec"
tacit-c++ tokens.cc -o tokens
learn 3 ./tokens
states Reader::value_of 'requires token.sort_ == number && depth > 0'

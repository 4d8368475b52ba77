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
static void label(enum kind which, int *out) { *out = 7 * which; }
static void relabel(enum kind which, int *out) { label(which, out); }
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
  case BREAD: relabel(BREAD, &sum);
  case MILK: chill(item); break;
  default: relabel(SOAP, &sum);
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

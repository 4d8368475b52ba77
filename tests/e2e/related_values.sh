#!/usr/bin/env bash
# What belongs together is related, however the code spells it. The constants are drawn by seed.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.cc <<'EOF'
#include <cstdlib>
#include <set>
#include <vector>
#define CAPPED(x) ((x) > LIMIT ? LIMIT : (x))
int by_macro(int n, int other) { return CAPPED(n) == n ? other : 0; }
int climb(int n) {
  int a = 0, t = 1;
  while (t <= n) { a = a + 1; t = t + STEP; }
  return a;
}
int fits(int x, int y, int q, int r) { return x - r == q * y; }
void ramp(int *out, int n) { for (int i = 0, s = 1; i < n; i++, s += STEP) out[i] = s; }
int chunks(int n) { int k = 0; for (; n >= STEP; n -= STEP) k++; return k; }
unsigned char wrapped(unsigned char a, unsigned char b) { while (b--) a++; return a; }
long power(long n) { long p = 1; for (int i = 0; i < 6; i++) p *= n; return p + n; }
class Bag {
  std::set<int> items;
  int count = 0;
public:
  void add(int x) { if (items.insert(x).second) count++; }
};
std::vector<int> first(int n) { std::vector<int> v; for (int i = 0; i < n; i++) v.push_back(rand()); return v; }
template <typename T> T larger(T a, T b) { return a < b ? b : a; }
int main(int, char **argv) {
  srand(atoi(argv[1]));
  Bag bag;
  for (int i = 0; i < 12; i++) {
    int x = rand() % 900, y = 1 + rand() % 20, q = rand() % 30, out[30];
    by_macro(rand() % 200, x);
    climb(rand() % 90);
    fits(x, y, q, x - q * y);
    ramp(out, 2 + rand() % 28);
    chunks(x);
    wrapped(rand(), rand());
    power(rand() % 40);
    bag.add(rand() % 20);
    first(y);
    larger<int>(x, rand() % 900);
    larger<long>(x, rand() % 900);
  }
}
EOF
RANDOM=5
for _ in 1 2; do
  step=$((3 + RANDOM % 9)) limit=$((40 + RANDOM % 120))
  tacit-c++ -DSTEP="$step" -DLIMIT="$limit" --tacit-loops=climb a.cc -o a
  learn 60 ./a
  states by_macro "n > $limit ==> return == 0"
  contains "$spec" "t == $step * a + 1"
  states fits 'requires x == q * y + r'
  states ramp "all(out[] == $step * index + 1)"
  states chunks "return == n / $step"
  states wrapped 'return == (a + b) % 256'
  states power 'return == n * n * n * n * n * n + n'
  states Bag 'count == size(items)'
  states first 'size(return) == n'
  [ "$(sections_of larger)" = 1 ] || fail "$(cat "$spec")"
done

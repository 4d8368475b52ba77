#!/usr/bin/env bash
# Operators, overloads, lambdas, templates, constexpr, exceptions and coroutines.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.cc <<'EOF'
#include <coroutine>
#include <cstdio>
#include <stdexcept>
#include <string>
namespace geometry {
struct Vec {
  int x, y;
  Vec operator+(const Vec &o) const { return {x + o.x, y + o.y}; }
  friend bool operator==(const Vec &a, const Vec &b) { return a.x == b.x; }
};
}
constexpr int square(int x) { if (x < 0) return square(-x); return x * x; }
static_assert(square(-3) == 9);
int pick(int) { return 1; }
int pick(double) { return 2; }
template <typename T> struct Box { T value; T get() const { return value; } };
template <typename... T> int add(T... parts) { return (parts + ...); }
int checked(int x) { if (x < 0) throw std::range_error("negative"); return x; }
int passes_on(int x) { return checked(x) + 1; }
struct Guard { std::string s; Guard(int x) try : s(checked(x), 'x') {} catch (...) { std::puts("guard"); } };
struct Base { virtual ~Base() = default; virtual int id() const { return 1; } };
struct Left : virtual Base { int l = 2; int id() const override { return l; } };
struct Both : Left, virtual Base { int b = 3; };
struct Generator {
  struct promise_type {
    int value = 0;
    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int v) { value = v; return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};
Generator count(int n) { for (int i = 0; i < n; i++) co_yield square(i); }
int main() {
  geometry::Vec v = geometry::Vec{1, 2} + geometry::Vec{3, 4};
  int base = 10, hits = 0;
  auto shift = [base, &hits](int x) { hits++; return x + base; };
  auto twice = [](auto x) { return x + x; };
  std::printf("%d %d %d %d\n", v == v, shift(1), twice(2), pick(1) + pick(1.0) + add(1, 2));
  std::printf("%d %g %d\n", Box<int>{4}.get(), Box<double>{0.5}.get(), static_cast<const Base &>(Both()).id());
  for (int x : {5, -1})
    try { passes_on(x); Guard g(x); } catch (const std::exception &e) { std::puts(e.what()); }
  try { Guard g(-2); } catch (...) {}
  Generator g = count(3);
  for (g.handle.resume(); !g.handle.done(); g.handle.resume()) std::printf("%d\n", g.handle.promise().value);
  g.handle.destroy();
}
EOF
echo 'tacit 1' > "$spec"
for flags in '-O0 -g' '-O2 -g --tacit-loops'; do
  same_as_plain tacit-c++ -std=c++20 "${flags%% *}" -g a.cc
  # shellcheck disable=SC2086
  tacit-c++ -std=c++20 $flags -fverify-intermediate-code a.cc -o subject
  tacit run --fresh -- ./subject
  held geometry::Vec::operator+ 'return.x == x + o.x'
  held geometry::operator== 'return'
  held square 'return == x * x'
  held 'pick(double)' 'return == 2'
  held 'Box<double>::get' 'return == value'
  held 'add<int, int>' 'return == parts_0 + parts_1'
  held 'main::[base, &hits]' 'return == x + base && hits == orig(hits) + 1'
  held Left::id 'return == l'
  held passes_on 'throws x == -1'
  held passes_on 'ensures x == 5'
done

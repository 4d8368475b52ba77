#!/usr/bin/env bash
# Standard types appear as the same values with libstdc++, its old ABI, and libc++.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.cc <<'EOF'
#include <array>
#include <atomic>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>
struct Item { int key; double weight; };
struct All {
  std::string s = "a string that is too long to be stored in place";
  std::string_view view = "view";
  std::vector<int> v{1, 2, 3};
  std::vector<Item> items{{7, 0.5}, {8, 1.5}};
  std::vector<bool> bits = std::vector<bool>(70);
  std::array<short, 2> a{4, 5};
  std::span<const int> span{v};
  std::deque<int> d = std::deque<int>(300);
  std::map<int, int> m{{1, 2}};
  std::set<int> set{1, 2};
  std::unordered_map<int, int> u{{1, 2}, {2, 3}, {3, 4}};
  std::optional<int> some = 6, none;
  std::pair<int, char> pair{1, 'c'};
  std::unique_ptr<Item> unique{new Item{9, 0}};
  std::shared_ptr<int> shared = std::make_shared<int>(10);
  std::atomic<long> atomic = 11;
  int look() const { return 0; }
};
struct More {
  std::string brief = "brief", empty;
  std::u32string wide = U"ab";
  std::forward_list<int> forward{5, 4};
  std::list<Item> no_items;
  std::map<std::string, char> names{{"b", 'x'}, {"a", 'y'}};
  std::set<int *> places{nullptr};
  std::unordered_set<short> hashed{40, -3, 7};
  std::variant<int, std::string> either = "text";
  int look() const { return 0; }
};
template <typename T> T front(std::list<T> &l) { return l.front(); }
std::vector<int> doubled(std::vector<int> v) { for (int &x : v) x *= 2; return v; }
char letter(const std::string &s, int i) { return s[i]; }
// Each container holds the same numbers as `sorted`.
int agree(const std::vector<long> &sorted, const std::multiset<long> &set, const std::deque<long> &queue,
          const std::unordered_multimap<long, long> &table, const std::list<long> &list) {
  return sorted.size() + set.size() + queue.size() + table.size() + list.size();
}
int main() {
  All().look();
  More().look();
  std::list<int> l{3, 1, 2};
  front(l);
  doubled({1, 2});
  letter("abc", 1), letter(std::string(40, 'b'), 30);
  std::minstd_rand dice(1);
  std::deque<long> queue;
  for (int round = 0; round < 60; round++) {
    std::multiset<long> set;
    std::unordered_multimap<long, long> table;
    for (int size = dice() % 50; size > 0; size--) {
      const long key = long(dice() % 90) - 45;
      set.insert(key), table.emplace(key, key);
    }
    while (!queue.empty()) queue.pop_front();
    for (long key : set) queue.push_back(key);
    agree({set.begin(), set.end()}, set, queue, table, {set.begin(), set.end()});
  }
}
EOF
cat > "$spec" <<'EOF'
tacit 1
function All::look
  requires size(s) == 47 && view == "view" && v == [1, 2, 3] && a == [4, 5] && span == [1, 2, 3]
  requires items[].key == [7, 8] && items[1].weight == 1.5 && size(bits) == 70 && size(d) == 300
  requires m[].first == [1] && m[0].second == 2 && set == [1, 2] && u[].second == [2, 3, 4]
  requires *some == 6 && !none.has_value()
  requires pair.second == 'c' && unique->key == 9 && *shared == 10 && atomic == 11
function More::look
  requires either.index() == 1 && hashed == [-3, 7, 40]
  requires brief == "brief" && size(empty) == 0 && wide == [97, 98] && forward == [5, 4]
  requires names[0].second == 'y' && size(places) == 1 && size(no_items) == 0
function agree
  requires set == sorted && queue == sorted && list == sorted && table[].second == sorted
function letter
  ensures return == s[i] && s[i] == 'b'
function front<int>
  ensures l == [3, 1, 2] && return == l[0]
function doubled
  ensures v == [1, 2] && return == [2, 4]
EOF
for flag in -O0 -O2 -D_GLIBCXX_USE_CXX11_ABI=0 -stdlib=libc++; do
  tacit-c++ -std=c++20 "$flag" a.cc -o a
  tacit run --fresh -- ./a
  exits 0 tacit check --min-exercised 1 "$spec"
  unknown All::look '*none == 0'
  tacit export --to dtrace -o "exported$flag"
  exits 1 grep -E '^ *variable .*(_M_|__)' "exported$flag"/* # no field of the library's shows
done
tacit infer -o learned.tacit
tacit-c++ -std=c++20 a.cc -o a
exits 0 tacit check --strict learned.tacit -- ./a

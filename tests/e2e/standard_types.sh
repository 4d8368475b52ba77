#!/usr/bin/env bash
# Standard types appear as values.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.cc <<'EOF'
#include <array>
#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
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
template <typename T> T front(std::list<T> &l) { return l.front(); }
std::vector<int> doubled(std::vector<int> v) { for (int &x : v) x *= 2; return v; }
int main() {
  All().look();
  std::list<int> l{3, 1, 2};
  front(l);
  doubled({1, 2});
}
EOF
for level in -O0 -O2; do
  tacit-c++ -std=c++20 "$level" a.cc -o a
  tacit run --fresh -- ./a
  tacit infer --all
  lacks "$spec" _M_
  held All::look 'size(s) == 47 && view == "view" && v == [1, 2, 3] && a == [4, 5] && span == [1, 2, 3]'
  held All::look 'items[].key == [7, 8] && items[1].weight == 1.5 && size(bits) == 70 && size(d) == 300'
  held All::look 'size(m) == 1 && size(set) == 2 && size(u) == 3 && *some == 6 && !none.has_value()'
  held All::look "pair.second == 'c' && unique->key == 9 && *shared == 10 && atomic == 11"
  unknown All::look '*none == 0'
  held 'front<int>' 'l == [3, 1, 2] && return == l[0]'
  held doubled 'v == [1, 2] && return == [2, 4]'
done

#!/usr/bin/env bash
# A tree of unique_ptr and vector has class invariants in its own field names.
# shellcheck source=../prelude.sh
source "$(dirname "$0")/../prelude.sh"

cat > a.cc <<'EOF'
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>
struct Empty {};
struct Hollow { Empty a, b; int n = 3; };
int take(Hollow h, Empty) { return h.n; }
class Counted {
protected:
  int count_ = 0;
};
class Tree : Counted {
public:
  explicit Tree(int limit) : limit_(limit) {}
  ~Tree() { count_ = -1; }
  void insert(int key) {
    if (count_ == limit_) return;
    ++count_; // the invariant is broken until attach is done
    attach(key);
  }
  int size() const { return count_; }
private:
  struct Node { int key; std::vector<std::unique_ptr<Node>> children; };
  void attach(int key) {
    size();
    keys_.insert(std::lower_bound(keys_.begin(), keys_.end(), key), key);
    auto node = std::make_unique<Node>(Node{key, {}});
    if (root_) root_->children.push_back(std::move(node)); else root_ = std::move(node);
    if (static_cast<int>(keys_.size()) != count_) std::abort();
  }
  std::unique_ptr<Node> root_;
  std::vector<int> keys_;
  int limit_;
};
int main(int, char **argv) {
  std::srand(std::atoi(argv[1]));
  Tree tree(3 + std::rand() % 20);
  for (int i = 0; i < 15; i++) tree.insert(std::rand() % 1000);
  return take({}, {}) - 3;
}
EOF
tacit-c++ -O2 a.cc -o a
learn 30 ./a
states Tree 'count_ == size(keys_)'
states Tree 'sorted(keys_)'
states Tree 'count_ <= limit_'
held Tree 'size(root_->children) == count_ - 1'
held take 'return == 3'
lacks "$spec" _M_
[ "$(grep -c 'sorted(keys_)' "$spec")" -le 4 ]

// A tree of named nodes with parent and sibling links, walked through one-line accessors:
// linked_tree WALKS
#include <cstdio>
#include <cstdlib>
#include <cstring>

class Node {
public:
  Node(const char* name, int weight) : weight_(weight) {
    std::snprintf(name_, sizeof name_, "%s%d", name, weight);
  }

  const char* name() const { return name_; }
  int weight() const { return weight_; }
  Node* parent() const { return parent_; }
  Node* first_child() const { return first_child_; }
  Node* last_child() const { return last_child_; }
  Node* next() const { return next_; }
  Node* previous() const { return previous_; }
  bool is_leaf() const { return first_child_ == nullptr; }

  Node* append(Node* child) {
    child->parent_ = this;
    child->previous_ = last_child_;
    (last_child_ != nullptr ? last_child_->next_ : first_child_) = child;
    return last_child_ = child;
  }

private:
  char name_[24];
  int weight_;
  Node* parent_ = nullptr;
  Node* first_child_ = nullptr;
  Node* last_child_ = nullptr;
  Node* next_ = nullptr;
  Node* previous_ = nullptr;
};

static void grow(Node* node, int depth) {
  static const char* const names[] = {"item", "group", "section", "entry"};
  for (int left = depth == 0 ? 0 : 2 + std::rand() % 12; left > 0; --left) {
    grow(node->append(new Node(names[std::rand() % 4], std::rand() % 1000)), depth - 1);
  }
}

static long depth_of(const Node* node) {
  long depth = 0;
  for (; node->parent() != nullptr; node = node->parent()) ++depth;
  return depth;
}

static long weigh(const Node* node, const char* wanted) {
  long sum = std::strncmp(node->name(), wanted, 4) == 0 ? node->weight() : 0;
  if (node->is_leaf()) return sum + depth_of(node);
  for (const Node* child = node->first_child(); child != nullptr; child = child->next()) {
    sum += weigh(child, wanted);
  }
  return sum + (node->last_child()->previous() != nullptr);
}

int main(int argc, char** argv) {
  const int walks = argc > 1 ? std::atoi(argv[1]) : 1;
  Node root("root", 0);
  grow(&root, 4);
  long sum = 0;
  for (int walk = 0; walk < walks; ++walk) sum += weigh(&root, walk % 2 == 0 ? "item" : "group");
  std::printf("%ld\n", sum);
}

// A union-find structure. Each class also has a class for its elements and one for its indices,
// which are unified whenever their owners are.
#include "instrumenter/plan/comparability.h"

namespace tacit::instrumenter {

size_t Comparability::make_node() {
  nodes_.push_back({.parent = nodes_.size()});
  return nodes_.size() - 1;
}

size_t Comparability::root(size_t node) {
  while (nodes_[node].parent != node) {
    node = nodes_[node].parent = nodes_[nodes_[node].parent].parent;
  }
  return node;
}

size_t Comparability::find(const AbstractValue& term) {
  if (term.decl == nullptr) {
    return make_node();
  }
  const auto [declared, is_new] = declared_.emplace(term.decl, 0);
  if (is_new) {
    declared->second = make_node();
  }
  size_t node = root(declared->second);
  for (const char step : term.path) {
    size_t Node::* const child = step == 'e' ? &Node::element : &Node::index;
    if (nodes_[node].*child == none) {
      const size_t fresh = make_node();
      nodes_[node].*child = fresh;
    }
    node = root(nodes_[node].*child);
  }
  return node;
}

void Comparability::merge(size_t a, size_t b) {
  a = root(a);
  b = root(b);
  if (a == b) {
    return;
  }
  nodes_[b].parent = a;
  nodes_[a].uses |= nodes_[b].uses;
  for (size_t Node::* const child : {&Node::element, &Node::index}) {
    Node& merged = nodes_[root(a)];
    if (merged.*child == none) {
      merged.*child = nodes_[b].*child;
    } else if (nodes_[b].*child != none) {
      merge(merged.*child, nodes_[b].*child);
    }
  }
}

void Comparability::merge(const AbstractValue& a, const AbstractValue& b) {
  const size_t first = find(a);
  merge(first, find(b));
}

void Comparability::add_use(const AbstractValue& pointer, Use use) {
  const size_t node = find(pointer);
  nodes_[node].uses |= use;
}

bool Comparability::has_use(const AbstractValue& pointer, Use use) {
  const size_t node = find(pointer);
  return (nodes_[node].uses & use) != 0;
}

int Comparability::group(const AbstractValue& term) {
  const size_t node = find(term);
  return groups_.emplace(node, static_cast<int>(groups_.size())).first->second;
}

} // namespace tacit::instrumenter

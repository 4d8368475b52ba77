// Comparability analysis: finds which values ever interact in an expression, so that invariants
// relate only those. Interacting values are unified into one class, and so are their targets and
// their indices, as in Steensgaard's points-to analysis.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tacit::instrumenter {

/// A declaration's value, or something that is reached from it.
struct AbstractValue {
  const void* decl = nullptr; ///< null for a value that interacts with nothing, such as a constant
  std::string path;

  [[nodiscard]] AbstractValue element() const { return {decl, path + 'e'}; }
  /// The abstract value of its indices and of its size.
  [[nodiscard]] AbstractValue index() const { return {decl, path + 'i'}; }
};

/// What the code does with a pointer, or with a number.
enum Use : uint8_t {
  dereferenced = 1U << 0U,
  indexed = 1U << 1U,
  passed_on = 1U << 2U,
  masked = 1U << 3U,
  scaled = 1U << 4U
};

class Comparability {
public:
  void merge(const AbstractValue& a, const AbstractValue& b);
  void add_use(const AbstractValue& pointer, Use use);

  [[nodiscard]] bool has_use(const AbstractValue& pointer, Use use);
  [[nodiscard]] bool interact(const AbstractValue& a, const AbstractValue& b) {
    return find(a) == find(b);
  }
  /// Classes are numbered in the order that they are first asked for.
  int group(const AbstractValue& term);

private:
  static constexpr size_t none = SIZE_MAX;
  struct Node {
    size_t parent;
    size_t element = none;
    size_t index = none;
    uint8_t uses = 0;
  };

  size_t make_node();
  size_t root(size_t node);
  size_t find(const AbstractValue& term);
  void merge(size_t a, size_t b);

  std::vector<Node> nodes_;
  std::map<const void*, size_t> declared_;
  std::map<size_t, int> groups_;
};

} // namespace tacit::instrumenter

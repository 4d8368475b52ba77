// Computes a sample's values, such as the length of a chain, from a Graph. Results are memoised for
// each object on a chain, so measuring all objects takes linear time.
#pragma once

#include "runtime/objects/graph.h"

namespace tacit::runtime {

/// Its initial state is all zeros.
class Measures {
public:
  void begin(const Graph& graph);
  /// Returns the paint if the value is missing, as when a chain leads to what the walk did not see.
  uint64_t value(Graph::Number object, abi::Column column);
  void release();

private:
  using Number = Graph::Number;

  enum class ChainState : uint8_t {
    fresh,
    open,    ///< it is being followed
    unknown, ///< it leads to a link that is invalid, or was not followed
    ends,
    ring,  ///< it comes back to this object
    cycle, ///< it runs into a cycle
  };

  /// The chain that starts at one object and follows some links.
  struct Chain {
    ChainState state;
    uint32_t nodes; ///< with the object itself
    Number last;
    uint32_t incoming;
  };

  /// Where the chains along those links are in `chains_`, with one for each object.
  size_t table_for(const abi::LinkedType* type, abi::Column links);
  Chain chain_from(Number start, abi::Column links);
  void follow_list(Chain* chains, Number start, uint8_t link);
  void follow_tree(Chain* chains, Number start, abi::Column links);
  uint32_t incoming(Number object, uint8_t link);
  [[nodiscard]] uint64_t field_of(Number object, uint8_t field) const;
  uint64_t count_nodes(Number object, Number start, abi::Column column);

  const Graph* graph_;
  Vector<Chain> chains_;
  Map<size_t> tables_;
  Vector<Number> stack_;
};

} // namespace tacit::runtime

// Most calls that change objects leave the ones around them just as some earlier call left others.
// Such a walk would give the same samples again, and measuring those costs far more than the walk.
#pragma once

#include "runtime/objects/graph.h"

namespace tacit::runtime {

/// All zeros is its initial state.
class SeenGraphs {
public:
  /// Whether `note_column` is still to be called for the type.
  bool is_new(const abi::LinkedType& type);
  /// Samples of the type have that column, so the number that it reads counts in a graph.
  void note_column(const abi::LinkedType& type, abi::Column column);

  /// Returns false if there was one with the same links, equal pointers and numbers that count.
  bool add(const Graph& graph);
  void clear() { hashes_.clear(); }
  void release();

private:
  Set types_;
  Map<uint64_t> counted_fields_; ///< by type, a bit for each; the last stands for all the rest
  Map<uint64_t> addresses_;      ///< numbered in the order that they come in one graph
  Set hashes_;
};

} // namespace tacit::runtime

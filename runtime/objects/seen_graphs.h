// Detects a walk that repeats an earlier one. Most calls leave the objects around them in a shape
// that was seen before. Such a walk would give the same samples again, and measuring those costs
// far more than the walk.
#pragma once

#include "runtime/objects/graph.h"

namespace tacit::runtime {

/// Its initial state is all zeros.
class SeenGraphs {
public:
  /// Returns false if the type was added before, so that its columns need not be noted again.
  bool add_type(const abi::LinkedType& type);
  /// Samples of the type have that column, so graphs differ if the field that it reads does.
  void note_column(const abi::LinkedType& type, abi::Column column);

  /// Returns false if an earlier graph had the same links, the same equalities of pointers, and the
  /// same noted fields.
  bool add(const Graph& graph);
  void clear();
  void release();

private:
  Set types_;
  Map<uint64_t> noted_fields_; ///< by type, a bit for each; the last stands for all the rest
  Map<uint64_t> addresses_;    ///< numbered in the order that they come in one graph
  Set hashes_;
};

} // namespace tacit::runtime

// What the calls of two runs showed, brought together by their inputs in bounded memory.
#pragma once

#include "base/spool.h"
#include "compare/engine/ground.h"

namespace tacit::compare {

enum class Aspect : uint8_t {
  result, ///< what a call left and wrote, for its inputs
  way,    ///< the calls that it made, for its inputs
  handed, ///< what a call from outside gave its caller, for its inputs
  step,   ///< the same, for all the calls from outside so far, whatever state they led to
};

/// That some calls gave one value for one key.
struct Fact {
  uint64_t key = 0;
  uint64_t value = 0;
  uint64_t count = 0;
  uint64_t begun = 0; ///< when the first of them began: see trace::Event::order
  uint64_t first = 0; ///< when it ended
  uint64_t last = 0;  ///< when the last ended
  uint32_t function = 0;
  Aspect aspect = Aspect::result;
  Side side = Side::before;
};

class FactTable {
public:
  /// The two sides may be added at once.
  void add(const Fact& fact);
  /// In order of key, value and side, and each of those once.
  void visit(const std::function<void(const Fact&)>& each);

private:
  struct alignas(64) Pile { // so that the two share no cache line
    void spill();

    std::vector<Fact> recent = std::vector<Fact>(size_t{1} << 12U); ///< by hash, to absorb repeats
    std::vector<Fact> unsorted;
    base::Spool spool;
    std::vector<size_t> ends; ///< of the sorted parts of the spool
  };

  std::array<Pile, 2> piles_; ///< by Side
};

} // namespace tacit::compare

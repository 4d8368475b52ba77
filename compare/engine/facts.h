// What the calls of two runs showed, brought together by their inputs in bounded memory.
#pragma once

#include "base/spool.h"
#include "compare/engine/correspondence.h"

namespace tacit::compare {

/// What of a call is compared.
enum class Aspect : uint8_t {
  result,         ///< what it left and wrote, given its inputs
  callees,        ///< the calls that it made, given its inputs
  public_result,  ///< what it gave to a caller outside the library, given its inputs
  public_history, ///< the same, given all the calls from outside so far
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
  struct alignas(64) SideFacts { // so that the two share no cache line
    void spill();

    std::vector<Fact> recent = std::vector<Fact>(size_t{1} << 12U); ///< by hash, to absorb repeats
    std::vector<Fact> unsorted;
    base::Spool spool;
    std::vector<size_t> ends; ///< of the sorted parts of the spool
  };

  std::array<SideFacts, 2> sides_; ///< by Side
};

} // namespace tacit::compare

// Finds the variables that differ between runs on one input: clocks, seeds, process ids.
#pragma once

#include "spec/file/spec.h"
#include "trace/model/run.h"

#include <map>
#include <set>

namespace tacit::analysis {

/// For each variable of each point, a hash of its values that does not depend on their order.
struct RunDigest {
  struct Entry {
    trace::PointPtr point;
    uint64_t samples = 0;
    std::vector<uint64_t> hashes;

    void add(const trace::PointPtr& from, const trace::Block& block);
  };
  std::map<uint64_t, Entry> points; ///< by identity
};

class Steadiness {
public:
  void add(const trace::Run& run, RunDigest digest);
  [[nodiscard]] std::vector<spec::Unsteady> unsteady() const;

  /// The runs that have one command, test and input, and made the same calls.
  struct Repeats {
    RunDigest first;
    std::set<spec::Unsteady> differing;
  };
  [[nodiscard]] const std::map<uint64_t, Repeats>& repeats() const { return repeats_; }
  void add(uint64_t key, Repeats more);

private:
  std::map<uint64_t, Repeats> repeats_;
};

} // namespace tacit::analysis

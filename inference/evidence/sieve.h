// Lets through only the rows that change a summary. However many samples a run has, those few rows
// stand for them all: whatever the families conclude from the summaries holds of every sample.
#pragma once

#include "inference/terms/summaries.h"

#include <map>

namespace tacit::inference {

class Sieve {
public:
  explicit Sieve(const trace::PointPtr& point);
  ~Sieve();

  /// Sorted, and each once.
  Witnesses add(const trace::Block& block);

private:
  struct Plan;
  class Part;
  class Evaluated;
  using Premises = unsigned __int128; ///< a bit for each of the plan's

  static std::shared_ptr<const Plan> plan_for(const trace::PointPtr& point);
  Part& part(std::map<Premises, std::unique_ptr<Part>>& parts, Premises key, bool is_conditional);
  /// Returns the rows that it left, whose classes are too rare or too many.
  std::vector<uint32_t> add_by_class(Evaluated& block, Witnesses& witnesses);

  /// Lines say `x` for `orig(x)` if the two never differ, not even in whether they are there.
  void add_first_changes(const trace::Block& block, Witnesses& witnesses);

  std::shared_ptr<const Plan> plan_;
  std::vector<std::pair<size_t, size_t>>
      unchanged_; ///< columns, with those of their values on entry
  std::map<Premises, std::unique_ptr<Part>> classes_; ///< for the rows that meet just these
  std::map<Premises, std::unique_ptr<Part>> parts_; ///< for the other rows, by one premise or none
  std::vector<uint8_t> cut_short_; ///< for each column, the ways that it was seen to be too long
};

} // namespace tacit::inference

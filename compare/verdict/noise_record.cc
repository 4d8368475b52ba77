#include "compare/verdict/noise_record.h"

#include "base/text.h"

namespace tacit::compare {

uint64_t kind_of(const Discrepancy& each) {
  const Subject& subject = each.subject;
  const bool is_of_call = subject.call != no_call && subject.what != Observed::course;
  return base::mix_hash(base::mix_hash(static_cast<uint64_t>(subject.what),
                                       subject.what == Observed::output ? 0 : subject.detail),
                        is_of_call ? each.tests.before->call(subject.call).function() : 0);
}

void NoiseRecord::add_run(std::span<const Discrepancy> varying) {
  for (const Discrepancy& each : varying) {
    const Test* test = each.tests.before;
    const bool is_late = observations_[test].insert(each.subject.id()).second && runs_ > 0;
    if (each.subject.what != Observed::output) {
      late_counts_[{test, kind_of(each)}] += is_late ? 1 : 0;
    }
    if (is_late) {
      unsteady_.insert(test);
    }
  }
  ++runs_;
}

bool NoiseRecord::masks(const Discrepancy& each) const {
  constexpr size_t several = 3;
  const auto own = observations_.find(each.tests.before);
  const auto kind = late_counts_.find({each.tests.before, kind_of(each)});
  return (own != observations_.end() && own->second.contains(each.subject.id())) ||
         (kind != late_counts_.end() && kind->second >= several);
}

bool NoiseRecord::casts_doubt_on(const Discrepancy& each) const {
  return late_counts_.contains({each.tests.before, kind_of(each)});
}

} // namespace tacit::compare

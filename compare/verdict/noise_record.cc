#include "compare/verdict/noise_record.h"

#include "base/text.h"

#include <cassert>

namespace tacit::compare {

uint64_t kind_of(const Discrepancy& each) {
  const ObservationKey& subject = each.subject;
  const bool is_of_call = subject.call != no_call && subject.what != Observed::call_sequence;
  return base::mix_hash(base::mix_hash(static_cast<uint64_t>(subject.what),
                                       subject.what == Observed::output ? 0 : subject.detail),
                        is_of_call ? each.tests.before->call(subject.call).function() : 0);
}

void NoiseRecord::add_run(std::span<const Discrepancy> varying) {
  for (const Discrepancy& each : varying) {
    const Test* test = each.tests.before;
    const bool is_new = observations_[test].insert(each.subject.id()).second;
    assert(test != nullptr && "noise is recorded for a test of the base's first run");
    const bool is_late = is_new && runs_ > 0;
    if (is_new && each.subject.what != Observed::output) {
      Count& count = kinds_[{test, kind_of(each)}];
      count = {count.all + 1, count.late + (is_late ? 1 : 0)};
    }
    if (is_late) {
      unsteady_.insert(test);
    }
  }
  ++runs_;
}

bool NoiseRecord::masks(const Discrepancy& each) const {
  constexpr size_t several = 3;
  constexpr size_t many = 100;
  const auto own = observations_.find(each.tests.before);
  const auto kind = kinds_.find({each.tests.before, kind_of(each)});
  return (own != observations_.end() && own->second.contains(each.subject.id())) ||
         (kind != kinds_.end() && (kind->second.late >= several || kind->second.all >= many));
}

bool NoiseRecord::casts_doubt_on(const Discrepancy& each) const {
  return kinds_.contains({each.tests.before, kind_of(each)});
}

} // namespace tacit::compare

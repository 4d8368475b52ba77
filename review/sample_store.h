// The samples behind a spec, kept in memory so that any line can be looked into at once.
#pragma once

#include "inference/evidence/samples.h"
#include "review/kept_samples.h"
#include "trace/sources.h"

#include <boost/json/object.hpp>

namespace tacit::review {

/// The result of checking an expression against the samples.
struct LineCheck {
  /// `violated` means that only a run which `check` reported breaks it, and that run may be faulty.
  enum class Verdict : uint8_t { held, untested, violated, refuted, invalid };
  Verdict verdict;
  std::string message;
  spec::Expr expr; ///< null if it is invalid

  [[nodiscard]] bool may_be_saved() const {
    return base::is_among(verdict, {Verdict::held, Verdict::untested});
  }
};

class SampleStore {
public:
  /// `traces` may be null.
  explicit SampleStore(std::unique_ptr<trace::Sources> traces);

  /// Reading is left to the caller, who may want to show its progress.
  [[nodiscard]] const trace::Sources* traces() const { return traces_.get(); }
  trace::MakeConsumer consumer() { return evidence_->consumer(); }
  void finish_reading();
  /// Takes the samples that `learn` kept, in place of traces.
  void use(KeptSamples kept);
  [[nodiscard]] bool has_samples() const { return !runs_.empty(); }

  /// Null if the traces have no samples of that place.
  [[nodiscard]] trace::PointPtr point_at(const spec::Place& place) const;

  /// A plot of the line's values and its closest samples, or a message that says why there are
  /// none.
  boost::json::object details_of(const spec::Invariant& line, size_t max_points);

  /// Checks the text on every sample. If there are none, it may only use names that the spec has.
  LineCheck check_line(const spec::Spec& spec, const spec::Place& place, std::string_view text);
  /// The point to bind the expression to: that of the samples, or else a synthetic one.
  trace::PointPtr point_for(const spec::Place& place, const spec::Expr& expr);

private:
  using Variants = std::vector<const inference::Variant*>;

  [[nodiscard]] const Variants* variants_at(const spec::Place& place) const;
  const inference::Samples* samples_at(const spec::Place& place);
  /// The row's values, and the name of a run that has it.
  [[nodiscard]] std::pair<std::string, std::string>
  describe_row(const inference::Samples& samples, const spec::Expr& line, uint32_t row) const;
  [[nodiscard]] LineCheck try_on_samples(const spec::Place& place,
                                         const inference::Samples& samples,
                                         const spec::Expr& expr) const;
  [[nodiscard]] LineCheck try_on_traces(const spec::Place& place, const spec::Expr& expr) const;

  std::unique_ptr<trace::Sources> traces_;
  std::unique_ptr<inference::Evidence> evidence_ = std::make_unique<inference::Evidence>();
  std::vector<std::string> run_names_;
  inference::Runs runs_;
  std::multimap<std::string, std::pair<spec::Place, Variants>, std::less<>> by_name_;
  /// Lines are looked at place by place, so the last place's samples are enough to keep.
  std::pair<const Variants*, inference::Samples> last_;
};

} // namespace tacit::review

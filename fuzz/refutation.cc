// The engine runs at full speed, and records nothing. Only the inputs that cover something new, and
// random edits, are checked against the spec. An input that breaks a line is learned from, and
// added to the engine's corpus. So is one that meets the premise of a thinly supported line, since
// it has come close. After the last inference, the lines that further edits break are dropped, and
// the rate of false alarms is measured on fresh edits.
#include "fuzz/refutation.h"

#include "base/binomial.h"
#include "base/error.h"
#include "base/text.h"
#include "spec/file/ranking.h"
#include "spec/file/spec_file.h"

#include <fmt/core.h>

namespace tacit::fuzz {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

/// Enough to bound the rate of false alarms near the usual budget.
constexpr size_t most_edits = 400;
constexpr size_t fewest_edits = 60;

class Refuter {
public:
  Refuter(InputSource& source, inference::Evidence& evidence, double budget, const Spec& old)
      : source_(source), deadline_(source.deadline()), budget_(budget), old_(old),
        evidence_(evidence) {}

  Refutation run(const std::function<Spec()>& read_old) {
    source_.start();
    learn_from_examples();
    Spec spec = infer([&] { return old_; });
    while (deadline_.left() > reserved_seconds()) {
      // Rounds are as short as the time for inference allows.
      const double rest = deadline_.left() - reserved_seconds();
      const double round = std::max(2 * inferring_, rest / 4);
      const bool is_last = rest < round + 2 * inferring_ + 1;
      seek_refutations(spec, deadline_.left() - (is_last ? rest : round));
      if (is_last) {
        break;
      }
      spec = infer([&] { return old_; });
    }
    source_.stop();
    spec = infer(read_old);
    drop_broken_lines(spec);
    result_.tried = source_.count_tried();
    return std::move(result_);
  }

private:
  /// The seconds that the last inference and the checks after it will take.
  [[nodiscard]] double reserved_seconds() const {
    return inferring_ + 2 * static_cast<double>(edits_) * recording_;
  }

  void show(std::string_view activity) const {
    source_.show_progress(fmt::format("{}: {} tried, {} refuted, {:.0f} s left", activity,
                                      count_of(source_.count_tried(), "input"),
                                      count_of(refuted_.size(), "line"), deadline_.left()));
  }

  size_t learn(Inputs inputs, bool is_needed = false) {
    show("learning");
    std::erase_if(
        inputs, [&](const std::string& each) { return !learned_.insert(hash_text(each)).second; });
    const Inputs good = source_.record(inputs, drop_spares, evidence_.consumer(),
                                       [=] { return !is_needed && Deadline::was_interrupted(); });
    std::ranges::copy(good, std::back_inserter(result_.training));
    return good.size();
  }

  void learn_from_examples() {
    constexpr double share_of_time = 0.06;
    const double start = deadline_.elapsed();
    const Inputs examples = source_.examples();
    result_.examples = learn(examples, /*is_needed=*/true);
    if (evidence_.runs().empty()) {
      throw Error("no example gave samples and ended well; build the program with tacit-cc "
                  "--tacit-fuzz, and see --timeout and --memory");
    }
    const Inputs first = source_.draw_edits(fewest_edits);
    learn(first);
    recording_ =
        (deadline_.elapsed() - start) / static_cast<double>(1 + examples.size() + first.size());
    edits_ = static_cast<size_t>(std::clamp<double>(share_of_time * deadline_.left() / recording_,
                                                    fewest_edits, most_edits));
    learn(edits_ > fewest_edits ? source_.draw_edits(edits_ - fewest_edits) : Inputs());
    drawn_ = evidence_.runs();
  }

  /// Returns the spec as it will be read back from its file.
  Spec infer(const std::function<Spec()>& read_old) {
    show("inferring");
    const double start = deadline_.elapsed();
    result_.inferred = inference::infer(
        evidence_, {.false_alarms = budget_, .previous = &old_, .drawn = drawn_}, read_old);
    inferring_ = deadline_.elapsed() - start;
    return parse_spec(print_spec(result_.inferred.spec), old_.path);
  }

  checker::Report check(const Spec& spec, const Inputs& inputs, const IsOver& is_over) {
    checker::Report report = check_inputs(source_, spec, inputs, is_over);
    result_.checked += report.runs.size();
    return report;
  }

  /// Runs until only that many seconds are left.
  void seek_refutations(const Spec& spec, double until) {
    constexpr size_t most_for_a_line = 2;
    constexpr uint64_t thin_support = 10;
    std::vector<size_t> refuters(spec.invariants.size());
    std::vector<size_t> close_calls(spec.invariants.size());
    const auto is_over = [&] { return deadline_.left() <= std::max(until, 0.0); };
    while (!is_over()) {
      show("checking");
      std::ranges::copy(source_.take_new(is_over), std::back_inserter(waiting_));
      Inputs inputs = source_.draw_edits(edits_);
      for (size_t i = 0; i < 2 * edits_ && !waiting_.empty(); ++i, waiting_.pop_back()) {
        inputs.insert(inputs.begin() + static_cast<ptrdiff_t>(std::min(i + i / 2, inputs.size())),
                      std::move(waiting_.back()));
      }
      const checker::Report report = check(spec, inputs, is_over);
      Inputs chosen;
      for (const checker::RunReport& run : report.runs) {
        const std::string& input = inputs[run.run.position.first];
        bool refutes = false;
        for (const checker::Violation& violation : run.violations) {
          refutes = ++refuters[violation.line] <= most_for_a_line || refutes;
          note_violation(report, violation, input);
        }
        const auto comes_close = [&](uint32_t line) {
          const Invariant& tested = spec.invariants[line];
          return !tested.written && tested.runs < thin_support &&
                 ++close_calls[line] <= most_for_a_line;
        };
        if (std::ranges::count_if(run.tested, comes_close) > 0 || refutes) {
          chosen.push_back(input);
          source_.build_on(input);
        }
      }
      result_.refuters += learn(std::move(chosen));
    }
  }

  void note_violation(const checker::Report& report, const checker::Violation& violation,
                      const std::string& input) {
    const Invariant& line = report.spec->invariants[violation.line];
    if (refuted_.insert(line.id()).second && (line.accepted || line.written)) {
      result_.refuted.push_back(keep_counterexample(source_, report, violation, input));
    }
  }

  void drop_broken_lines(const Spec& spec) {
    Spec& last = result_.inferred.spec;
    last.false_alarms.reset();
    if (!Deadline::was_interrupted()) {
      show("checking");
      const Inputs inputs = source_.draw_edits(edits_);
      const checker::Report report = check(spec, inputs, Deadline::was_interrupted);
      std::set<std::string> broken;
      for (const checker::RunReport& run : report.runs) {
        bool is_new = false;
        for (const checker::Violation& violation : run.violations) {
          is_new = broken.insert(spec.invariants[violation.line].id()).second || is_new;
          note_violation(report, violation, inputs[run.run.position.first]);
        }
        if (is_new) {
          result_.training.push_back(inputs[run.run.position.first]);
          ++result_.refuters;
        }
      }
      std::erase_if(last.invariants, [&](const Invariant& line) {
        return !line.is_kept() && broken.contains(line.id());
      });
      drop_stale_faults(last);
      measure(last);
    }
    result_.lines_refuted = refuted_.size();
  }

  void measure(Spec& last) {
    show("measuring");
    const Spec spec = parse_spec(print_spec(last), old_.path);
    Inputs inputs = source_.draw_edits(edits_);
    std::erase_if(inputs,
                  [&](const std::string& each) { return learned_.contains(hash_text(each)); });
    std::set<size_t> runs;
    std::set<size_t> alarms;
    for (const checker::RunReport& run : check(spec, inputs, Deadline::was_interrupted).runs) {
      runs.insert(run.run.position.first);
      for (const checker::Violation& violation : run.violations) {
        if (const Invariant& line = spec.invariants[violation.line];
            line.enforced && !line.accepted && !line.written) {
          alarms.insert(run.run.position.first);
        }
      }
    }
    if (last.edits = runs.size(); last.edits > 0) {
      const auto count = static_cast<double>(runs.size());
      last.false_alarms = {budget_,
                           std::max(static_cast<double>(alarms.size()) / count, 1 / (count + 1)),
                           upper_bound_on_rate(alarms.size(), runs.size())};
    }
  }

  InputSource& source_;
  const Deadline& deadline_;
  double budget_;
  const Spec& old_;
  inference::Evidence& evidence_;
  inference::Runs drawn_;
  std::set<uint64_t> learned_;
  std::set<std::string> refuted_;
  Inputs waiting_;
  size_t edits_ = fewest_edits; ///< in one batch
  double recording_ = 0;        ///< seconds for one input
  double inferring_ = 0;
  Refutation result_;
};

} // namespace

Refutation refute(InputSource& source, inference::Evidence& evidence, double budget,
                  const Spec& old, const std::function<Spec()>& read_old) {
  return Refuter(source, evidence, budget, old).run(read_old);
}

} // namespace tacit::fuzz

#include "triage/novelties.h"

#include "spec/file/spec.h"
#include "triage/facts.h"
#include "triage/subsets.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace tacit::triage {

using namespace trace;

namespace {

enum Label : uint8_t { of_failing, of_passing, of_unlabelled };

/// An answer that a failing run gave.
struct Answer {
  uint64_t question = 0;
  Trait trait;
  std::array<uint32_t, 3> runs{}; ///< for each Label
  uint64_t failing_samples = 0;
};

/// How the passing runs answered a question that a failing run was asked.
struct Question {
  uint32_t runs = 0;
  uint64_t samples = 0;
  boost::unordered_flat_map<uint64_t, uint32_t> runs_by_answer;
};

struct Ledger {
  std::mutex mutex;
  boost::unordered_flat_map<uint64_t, Answer> answers;
  boost::unordered_flat_map<uint64_t, Question> questions;
  std::array<std::map<Position, std::vector<uint64_t>>, 3> shown; ///< of those answers, by each run
  std::map<std::string, std::pair<int, int>> lines; ///< each function's first and last
};

/// The failing runs must be read first.
class FactReader : public RunConsumer {
public:
  FactReader(Ledger& ledger, Label label) : ledger_(ledger), label_(label) {}

  bool wants(const PointPtr& /*shared*/) override { return false; }

  void add(const PointPtr& point, const Block& block) override {
    if (is_shared(point->kind) || spans_calls(point->kind)) {
      return;
    }
    const std::scoped_lock lock(mutex_);
    points_.insert(point);
    list_facts(*point, block,
               [&](analysis::Fact fact, size_t row, const analysis::DescribeFact& describe) {
                 const auto [entry, is_new] = seen_.try_emplace(fact.answer, Seen{fact.question});
                 ++entry->second.samples;
                 if (is_new && label_ == of_failing) {
                   entry->second.trait =
                       std::make_unique<Trait>(trait_of(*point, block.events[row], describe()));
                 }
               });
  }

  void finish(const Run& run) override {
    const std::scoped_lock lock(ledger_.mutex);
    std::vector<uint64_t>& shown = ledger_.shown[label_][run.position];
    std::set<Question*> asked;
    for (const auto& [id, seen] : seen_) {
      if (label_ == of_failing) {
        Answer& answer =
            ledger_.answers.try_emplace(id, Answer{seen.question, *seen.trait}).first->second;
        answer.trait = std::min(answer.trait, *seen.trait); // whichever run comes first
        answer.failing_samples += seen.samples;
        ledger_.questions[seen.question];
      } else if (const auto question = ledger_.questions.find(seen.question);
                 label_ == of_passing && question != ledger_.questions.end()) {
        question->second.runs += asked.insert(&question->second).second ? 1 : 0;
        question->second.samples += seen.samples;
        ++question->second.runs_by_answer[id];
      }
      if (const auto answer = ledger_.answers.find(id); answer != ledger_.answers.end()) {
        ++answer->second.runs[label_];
        if (answer->second.runs[of_passing] <= 1) {
          shown.push_back(id);
        }
      }
    }
    if (label_ == of_failing) {
      std::ranges::for_each(points_, std::bind_front(&FactReader::note_lines, this));
    }
  }

private:
  struct Seen {
    uint64_t question;
    uint64_t samples = 0;
    std::unique_ptr<Trait> trait;
  };

  /// An odd argument is the caller's doing.
  static Trait trait_of(const Point& point, const Event& event, const std::string& fact) {
    const std::string_view function = function_name(point.owner);
    const Frame* caller =
        point.kind == PointKind::entry && event.frame != nullptr ? event.frame->caller : nullptr;
    if (caller != nullptr && caller->entry != nullptr) {
      return {std::string(function_name(caller->entry->owner)),
              fmt::format("when it calls {}, {}, as in no passing run", function, fact)};
    }
    return {std::string(function), fmt::format("at its {}, {}, as in no passing run",
                                               spec::place_of(point).point(), fact)};
  }

  void note_lines(const PointPtr& point) {
    auto& [first, last] = ledger_.lines[std::string(function_name(point->owner))];
    first = point->kind == PointKind::entry ? std::max(first, point->line) : first;
    for (const ReturnSite& site : point->sites) {
      last = std::max(last, site.line);
    }
  }

  Ledger& ledger_;
  Label label_;
  std::mutex mutex_;
  std::set<PointPtr> points_;
  boost::unordered_flat_map<uint64_t, Seen> seen_;
};

/// A new answer is marked if the passing runs were often asked and seldom gave one of their own, if
/// the failing runs repeat it, and if few unlabelled runs give it.
double markedness(const Answer& answer, const Ledger& ledger) {
  constexpr double most = 24;
  constexpr double rare = 0.1;
  constexpr double common = 1.0 / 3;
  constexpr double imagined_runs = 20;
  const Question& question = ledger.questions.at(answer.question);
  const auto own_answers = static_cast<double>(std::ranges::count_if(
      question.runs_by_answer, [](const auto& each) { return each.second == 1; }));
  const double steadiness = (question.runs + 1.0) /
                            static_cast<double>(ledger.shown[of_passing].size() + 1) /
                            (own_answers + 1 - answer.runs[of_passing]) *
                            std::log2(2 + static_cast<double>(question.samples));
  const double repeats =
      std::log2(1 + static_cast<double>(answer.failing_samples) / answer.runs[of_failing]);
  const double share = answer.runs[of_unlabelled] /
                       (static_cast<double>(ledger.shown[of_unlabelled].size()) + imagined_runs);
  return std::clamp(steadiness * repeats * std::log(common / std::max(share, rare)) / most, 0.0,
                    1.0);
}

} // namespace

Novelties find_novelties(const Sources& passing, const Sources& failing,
                         const Sources* unlabelled) {
  Ledger ledger;
  for (const auto& [label, sources] :
       {std::pair(of_failing, &failing), {of_passing, &passing}, {of_unlabelled, unlabelled}}) {
    if (sources != nullptr) {
      sources->read_all([&] { return std::make_unique<FactReader>(ledger, label); });
    }
  }
  const auto traits_of = [&](Label label) {
    std::vector<Traits> all;
    for (const auto& [position, shown] : ledger.shown[label]) {
      Traits& traits = all.emplace_back();
      for (const uint64_t id : shown) {
        if (const Answer& answer = ledger.answers.at(id);
            answer.runs[of_passing] == (label == of_passing ? 1 : 0)) {
          if (const double value = markedness(answer, ledger); value > 0) {
            traits[answer.trait] = std::max(traits[answer.trait], value);
          }
        }
      }
    }
    return all;
  };
  Novelties found{traits_of(of_passing), traits_of(of_failing), traits_of(of_unlabelled)};
  for (const auto& [function, lines] : ledger.lines) {
    found.lengths[function] = std::max(1, lines.second - lines.first + 1);
  }
  return found;
}

} // namespace tacit::triage

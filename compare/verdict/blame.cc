// The suspects of a discrepancy are the edited functions that ran within its call. Of those, one
// that the probes saw give another result for the same inputs comes first. A discrepancy without
// suspects of its own follows from the one before it, or else from an edit that ran earlier in the
// test.
#include "compare/verdict/blame.h"

#include "base/text.h"

#include <fmt/core.h>

#include <ranges>

namespace tacit::compare {

using namespace base;
using trace::Entity;

namespace {

bool is_crash(const Discrepancy& each) {
  return each.subject.what == Observed::ending && each.tests.after->ending.is_crash();
}

/// The call itself if it is into the library, or else the call that made this callback.
CallIndex call_in_of(const Test& test, CallIndex index) {
  return index >= 0 && test.calls[index].has(abi::Event::is_callback) ? test.calls[index].parent
                                                                      : index;
}

/// Sorts in the order of the test, with the discrepancies that have no call last.
auto order_of(const ConfirmedDiscrepancy& each) {
  const Discrepancy& one = each.discrepancy;
  const bool is_late = one.call == no_call || one.subject.what >= Observed::ending;
  const uint8_t root = one.subject.detail & abi::root_mask;
  // The values of a callback say more than the number of callbacks does.
  const CallIndex place =
      one.subject.what == Observed::callbacks ? one.tests.after->calls[one.call].end - 1 : one.call;
  return std::tuple(one.tests.after, is_late, place, one.subject.what, root < abi::result_root,
                    (one.subject.detail > abi::root_mask) == (root >= abi::result_root));
}

std::string what_of(const Discrepancy& each) {
  const Test& test = *each.tests.after;
  switch (each.subject.what) {
  case Observed::value:
    return test.call(each.call).has(abi::Event::is_callback) ? "gave a callback other values"
                                                             : "gave another result";
  case Observed::callbacks:
    return "made other callbacks";
  case Observed::folded:
    return "gave another result, in one of its many calls";
  case Observed::call_sequence:
    return "went on in another way";
  case Observed::output:
    return "wrote something else";
  case Observed::ending:
    return each.call != no_call && test.call(each.call).exit == nullptr
               ? "never returned"
               : "ended the run in another way";
  case Observed::leak:
    return "leaked memory";
  case Observed::work:
    return "took several times the work";
  default:
    return "went several times as deep";
  }
}

Example place_of(const Entity* entity) {
  return entity == nullptr ? Example{} : Example{entity->name, entity->file, entity->line};
}

class Blamer {
public:
  Blamer(const Edits& edits, std::span<const Finding> traced, const Accepts& accepts)
      : edits_(edits), accepts_(accepts) {
    for (const Finding& finding : traced) {
      if (finding.reach != Reach::detour && finding.cause.is_result) {
        traced_causes_.emplace(pattern_of(finding.cause.function), &finding);
      }
      for (const std::string& function : finding.spread) {
        traced_results_.insert(pattern_of(function));
      }
    }
  }

  void add(const ConfirmedDiscrepancy& confirmed) {
    const Discrepancy& each = confirmed.discrepancy;
    const Test& test = *each.tests.after;
    if (std::exchange(test_, &test) != &test) {
      earlier_ = nullptr;
      index_test();
    }
    std::vector<const Entity*> suspects = suspects_within(each);
    if (each.is_doubtful && suspects.empty()) {
      return;
    }
    if (suspects.empty() && !each.has_other_inputs) {
      suspects = suspects_in_history(each);
    }
    add_suspects_in_observer(each, suspects);
    if (earlier_ != nullptr && !is_crash(each) && follows_from_earlier(each, suspects)) {
      add_consequence(each, *earlier_);
      return;
    }
    if (suspects.empty()) {
      suspects = suspects_before(each);
    }
    const Entity* cause = choose(suspects, each);
    // An acceptance never covers a crash, so that is a finding of its own.
    const bool is_separate_finding = is_crash(each) && (cause == nullptr || is_accepted(*cause));
    const auto [place, is_new] = findings_.try_emplace(
        {cause == nullptr ? "" : cause->name + cause->file, is_separate_finding});
    Finding& finding = place->second;
    if (is_new) {
      describe(confirmed, cause, suspects, finding);
      finding.is_accepted = finding.is_accepted && !is_separate_finding;
      order_.push_back(&finding);
    }
    add_consequence(each, finding);
    earlier_ = &finding;
  }

  std::vector<Finding> finish() {
    std::vector<Finding> findings;
    std::ranges::transform(order_, std::back_inserter(findings),
                           [](Finding* each) { return std::move(*each); });
    std::ranges::stable_sort(findings, {}, [](const Finding& each) {
      return std::tuple(each.is_accepted, each.is_edited != true, -std::ssize(each.runs));
    });
    // A process ends in another way if one of its tests has begun to fail.
    if (!findings.empty() && !findings[0].is_accepted && !findings[0].cause.function.empty()) {
      std::erase_if(findings, [](const Finding& each) {
        return each.cause.function.empty() && each.cause.changes.empty() && !each.is_crash;
      });
    }
    return findings;
  }

private:
  void index_test() {
    edited_runs_.clear();
    for (const auto& [id, call] : test_->ran) {
      if (edits_.degree(id) != Edits::Degree::none) {
        edited_runs_.emplace(call, edits_.entity(id));
      }
    }
  }

  /// The suspects that ran in the calls from `begin` up to `end`, the latest first.
  [[nodiscard]] std::vector<const Entity*> suspects_in(CallIndex begin, CallIndex end) const {
    constexpr size_t most_looked_at = 1000;
    std::vector<const Entity*> suspects;
    for (const auto& [call, entity] :
         std::ranges::subrange(edited_runs_.lower_bound(begin), edited_runs_.lower_bound(end)) |
             std::views::reverse | std::views::take(most_looked_at)) {
      if (std::ranges::count(suspects, entity) == 0) {
        suspects.push_back(entity);
      }
    }
    return suspects;
  }

  [[nodiscard]] std::vector<const Entity*> suspects_within(const Discrepancy& each) const {
    const CallIndex call = call_in_of(*test_, each.call);
    if (call >= 0) {
      return suspects_in(call, std::max(test_->calls[call].end, call + 1));
    }
    // For other threads and for summed calls, it is not known in which call a function ran.
    const bool is_anywhere = call != no_call || each.subject.what == Observed::folded;
    return is_anywhere ? suspects_in(no_call, INT32_MAX) : std::vector<const Entity*>();
  }

  /// The suspects that ran since the call's objects were created.
  [[nodiscard]] std::vector<const Entity*> suspects_in_history(const Discrepancy& each) const {
    const CallIndex call = call_in_of(*test_, each.call);
    return call < 0 || each.subject.what == Observed::leak
               ? std::vector<const Entity*>()
               : suspects_in(std::max(test_->calls[call].birth(), 0), call);
  }

  /// The observer may be what has changed, and not the object.
  void add_suspects_in_observer(const Discrepancy& each,
                                std::vector<const Entity*>& suspects) const {
    const abi::Name observer = abi::Facet{each.new_key}.member();
    for (auto run = test_->observer_runs.lower_bound({observer, 0});
         run != test_->observer_runs.end() && run->first == observer; ++run) {
      if (edits_.degree(run->second) != Edits::Degree::none &&
          std::ranges::count(suspects, edits_.entity(run->second)) == 0) {
        suspects.push_back(edits_.entity(run->second));
      }
    }
  }

  [[nodiscard]] std::vector<const Entity*> suspects_before(const Discrepancy& each) const {
    // What leaks was allocated in that call, and should have been freed in a later one.
    const bool has_end = each.call >= 0 && each.subject.what != Observed::leak;
    return suspects_in(no_call, has_end ? each.call : INT32_MAX);
  }

  [[nodiscard]] bool was_seen_to_change(const Entity& entity) const {
    return traced_causes_.contains(entity.name) || traced_results_.contains(entity.name);
  }

  [[nodiscard]] bool follows_from_earlier(const Discrepancy& each,
                                          std::span<const Entity* const> suspects) const {
    if (each.subject.what >= Observed::leak && each.call == no_call) {
      return !earlier_->is_accepted;
    }
    if (suspects.empty() || each.has_other_inputs) {
      return true;
    }
    // The objects that it was given may be what differs.
    const CallIndex call = call_in_of(*test_, each.call);
    const auto is_earlier_cause = [this](const Entity* one) {
      return one->name == earlier_->cause.function;
    };
    return std::ranges::any_of(suspects_in_history(each), is_earlier_cause) && call >= 0 &&
           was_traced(*earlier_) && std::ranges::none_of(suspects, [this](const Entity* one) {
             return one->name != earlier_->cause.function && was_seen_to_change(*one);
           });
  }

  [[nodiscard]] bool was_traced(const Finding& finding) const {
    return traced_causes_.contains(finding.cause.function);
  }

  [[nodiscard]] const Entity* effect_of(const Discrepancy& each) const {
    const CallIndex call = call_in_of(*test_, each.call);
    return edits_.entity(each.entity != 0 || call == no_call ? each.entity
                                                             : test_->call(call).entity());
  }

  [[nodiscard]] const Entity* choose(std::span<const Entity* const> suspects,
                                     const Discrepancy& each) const {
    const auto rank = [&](const Entity* entity) {
      const Edits::Degree degree = edits_.degree(entity->id);
      return std::tuple(degree == Edits::Degree::callees, entity->id != each.entity,
                        !traced_causes_.contains(entity->name), !was_seen_to_change(*entity),
                        is_accepted(*entity));
    };
    return suspects.empty() ? effect_of(each) : *std::ranges::min_element(suspects, {}, rank);
  }

  [[nodiscard]] bool is_accepted(const Entity& entity) const {
    const auto traced = traced_causes_.find(entity.name);
    const std::vector<std::string> data = edits_.data_of(entity.id);
    return accepts_(entity.name) ||
           (traced != traced_causes_.end() && accepts_(traced->second->cause.function)) ||
           (edits_.degree(entity.id) == Edits::Degree::data && std::ranges::all_of(data, accepts_));
  }

  void describe(const ConfirmedDiscrepancy& confirmed, const Entity* cause,
                std::span<const Entity* const> suspects, Finding& finding) const {
    const Discrepancy& each = confirmed.discrepancy;
    Example effect = place_of(effect_of(each));
    effect.what = what_of(each);
    effect.inputs = confirmed.inputs;
    effect.has_same_inputs = !each.has_other_inputs;
    if (each.change && each.subject.what != Observed::ending) {
      effect.changes = {*each.change};
    }
    if (cause == nullptr) {
      finding.cause = effect;
      finding.ending = "the run " + effect.what;
      finding.is_accepted = accepts_(exit_status_name);
      return;
    }
    finding.is_edited = edits_.degree(cause->id) == Edits::Degree::code;
    finding.edited_data = edits_.data_of(cause->id);
    finding.is_accepted =
        is_accepted(*cause) ||
        (suspects.empty() && each.subject.what == Observed::ending && accepts_(exit_status_name));
    for (const Entity* other : suspects) {
      if (other != cause && edits_.degree(other->id) != Edits::Degree::callees) {
        finding.suspects.push_back(other->name);
      }
    }
    finding.cause = cause == effect_of(each) ? effect : example_inside(*cause, effect);
    if (cause != effect_of(each)) {
      finding.effect = effect;
      finding.effect->call = finding.cause.call + 1;
    } else if (each.call != no_call && each.entity == 0) {
      finding.effect = effect;
    }
    if (const auto traced = traced_causes_.find(cause->name); traced != traced_causes_.end()) {
      std::ranges::transform(traced->second->spread, std::back_inserter(finding.spread),
                             pattern_of);
    }
  }

  [[nodiscard]] Example example_inside(const Entity& cause, const Example& effect) const {
    Example example = place_of(&cause);
    if (const auto traced = traced_causes_.find(cause.name); traced != traced_causes_.end()) {
      example.what = traced->second->cause.what;
      example.changes = traced->second->cause.changes;
      example.inputs = traced->second->cause.inputs;
      return example;
    }
    example.has_same_inputs = std::ranges::count(test_->calls, cause.id, &Call::entity) > 0;
    example.what = effect.function.empty() ? "changed what the run did after it"
                                           : "changed what " + effect.function + " did";
    return example;
  }

  void add_consequence(const Discrepancy& each, Finding& finding) {
    if (std::exchange(last_tests_[&finding], test_) != test_) {
      finding.runs.push_back(test_->title);
    }
    const Entity* effect = effect_of(each);
    // An argument may just still hold a value that differed earlier.
    const bool is_argument = each.subject.what == Observed::value &&
                             abi::Facet{each.subject.detail}.root() < abi::result_root;
    if (effect != nullptr && !is_argument && effect->name != finding.cause.function &&
        each.entity == 0 && std::ranges::count(finding.spread, effect->name) == 0) {
      finding.spread.push_back(effect->name);
    }
    finding.is_crash = finding.is_crash || is_crash(each);
    if (each.subject.what == Observed::ending && (finding.runs.size() == 1 || is_crash(each))) {
      finding.ending = fmt::format("{} has {}, where it used to have {}",
                                   finding.runs.size() == 1 ? "the run" : printable(test_->title),
                                   each.change->now, each.change->was);
    }
  }

  const Edits& edits_;
  const Accepts& accepts_;
  std::map<std::string, const Finding*> traced_causes_;
  std::set<std::string> traced_results_;
  std::map<std::pair<std::string, bool>, Finding> findings_;
  std::vector<Finding*> order_;
  std::map<const Finding*, const Test*> last_tests_;
  const Test* test_ = nullptr;
  Finding* earlier_ = nullptr;
  std::multimap<CallIndex, const Entity*> edited_runs_;
};

} // namespace

std::string pattern_of(std::string_view function) {
  constexpr std::string_view keyword = "operator";
  std::string name;
  for (int depth = 0; const char each : function) {
    const bool is_symbol =
        depth == 0 && (name.ends_with(keyword) || name.ends_with("operator<") || each == '>');
    depth += each == '<' && !is_symbol ? 1 : 0;
    name += depth == 0 ? std::string{each} : "";
    depth -= each == '>' && !is_symbol ? 1 : 0;
  }
  return name;
}

void blame_suspect(Finding& traced, const Edits& edits) {
  for (const auto& [id, degree] : edits.all()) {
    const Entity& entity = *edits.entity(id);
    if (traced.is_edited != true && degree > Edits::Degree::callees &&
        std::erase_if(traced.suspects, [&](const std::string& each) {
          return pattern_of(each) == entity.name;
        }) > 0) {
      traced.effect = std::exchange(traced.cause, place_of(&entity));
      traced.cause.what = "changed what " + traced.effect->function + " did";
      traced.is_edited = true;
    }
  }
}

std::vector<Finding> blame(std::span<const ConfirmedDiscrepancy> confirmed, const Edits& edits,
                           std::span<const Finding> traced, const Accepts& accepts) {
  std::vector<const ConfirmedDiscrepancy*> sorted;
  std::ranges::transform(confirmed, std::back_inserter(sorted),
                         [](const ConfirmedDiscrepancy& each) { return &each; });
  // The shortest test is the easiest to follow, and one whose values are known comes before it.
  std::map<const Test*, std::pair<bool, uint64_t>> ranks;
  for (const ConfirmedDiscrepancy& each : confirmed) {
    const Test* test = each.discrepancy.tests.after;
    ranks.try_emplace(test, test->values.empty(), test->total_work());
  }
  std::ranges::stable_sort(sorted, {}, [&](const ConfirmedDiscrepancy* each) {
    return std::pair(ranks.at(each->discrepancy.tests.after), order_of(*each));
  });
  Blamer blamer(edits, traced, accepts);
  for (const ConfirmedDiscrepancy* each : sorted) {
    blamer.add(*each);
  }
  return blamer.finish();
}

} // namespace tacit::compare

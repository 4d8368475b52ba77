// Most changes alter nothing, and one run against the stored baseline shows that. Otherwise each
// step is taken only if a discrepancy is left:
//
//   1. Run the base, and compare the two runs.
//   2. Run the base again. What differs between its runs is noise.
//   3. Run both once more, with probes and with the values of the calls that differ. This confirms
//      each discrepancy, and explains it.
//   4. Where a test has shown noise only now and then, run both a few more times.
//
// The versions take turns, so a clock cannot tick between all the old runs and all the new ones.
#include "compare/gate.h"

#include "base/error.h"
#include "base/text.h"
#include "compare/broken_lines.h"
#include "compare/gaps.h"
#include "compare/verdict/values.h"

#include <ranges>

#include <unistd.h>

namespace tacit::compare {

using namespace base;
using Kind = abi::Instruction::Kind;

namespace {

constexpr int rounds_against_noise = 2;
constexpr size_t max_traced_tests = 24;
/// Traces cost far more than the test does.
constexpr uint64_t max_traced_work = 30'000'000;
/// The limit for one function and facet. If all of these are benign, the others are assumed to be.
constexpr size_t max_itemized_calls = 200;

uint64_t digest_of_environment() {
  uint64_t digest = 0;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view setting = *each;
    digest +=
        is_one_of(setting.substr(0, setting.find('=')), "_ SHLVL OLDPWD") ? 0 : hash_text(setting);
  }
  return digest;
}

abi::Name key_of_call(const Test& test, CallIndex index) {
  return index >= 0 ? abi::key_of_call(test.name, 0, index + 1)
                    : abi::key_of_call(test.name, 1, test.call(index).function());
}

class Gate {
public:
  Gate(Checkout& checkout, const GateSettings& settings, Report& report)
      : checkout_(checkout), settings_(settings), report_(report) {}

  void run() {
    if (matches_baseline()) {
      return;
    }
    settings_.tell("building and testing " + checkout_.describe(Side::before));
    base_ = observe_first(Side::before);
    if (!changed_) {
      settings_.tell("building and testing a copy of the working tree");
      changed_ = observe_first(Side::after);
    }
    compare_first_runs();
    if (has_work_left()) {
      settings_.tell("something differs; running the base again, to see what is noise");
      learn_noise(observe(Side::before));
    }
    for (int round = 0;
         round < rounds_against_noise &&
         std::ranges::any_of(found_.all, std::bind_front(&NoiseRecord::casts_doubt_on, &noise_));
         ++round) {
      settings_.tell("some calls vary by themselves; running the base once more");
      learn_noise(observe(Side::before));
    }
    if (base_->status.succeeded() && instructions_.empty()) {
      store_baseline();
    }
    if (has_work_left() || report_.fails_on_inner) {
      settings_.tell("running both versions again, to confirm and explain what differs");
      confirm();
    }
    conclude();
  }

private:
  Observation observe(Side side, const std::string& traces = "") {
    Observation run =
        checkout_.observe(side, {instructions_, side == Side::after ? usual_ : Costs(), traces});
    if (side == Side::before) {
      run.add_costs(usual_);
    }
    report_.outside_files.merge(run.supervised.outside_files);
    report_.excludes_variables = run.build.entities.excludes_variables;
    return run;
  }

  Observation observe_first(Side side) {
    Observation run = observe(side);
    checkout_.require_runs(side, run);
    return run;
  }

  bool matches_baseline() {
    const std::optional<Baseline> baseline =
        settings_.reuses_base && !report_.fails_on_inner ? checkout_.load_baseline() : std::nullopt;
    if (!baseline) {
      return false;
    }
    settings_.tell(checkout_.describe(Side::before) + ", has been recorded before");
    settings_.tell("building and testing a copy of the working tree");
    usual_ = baseline->costs;
    changed_ = observe_first(Side::after);
    const std::optional<std::vector<const Test*>> added = baseline->match(*changed_);
    const Edits edits(baseline->build, changed_->build);
    // A test may seem new only because the base was run with a filter, or on other data.
    const bool are_new =
        baseline->environment == digest_of_environment() && has_edited_tests(edits);
    if (!added || !changed_->status.succeeded() || (!added->empty() && !are_new)) {
      return false;
    }
    report_.comparison.pairs = baseline->tests.size();
    note_noise(baseline->noise_names, report_);
    describe_change(edits, *changed_, *added, settings_.accepts, report_);
    return true;
  }

  void compare_first_runs() {
    edits_.emplace(base_->build, changed_->build);
    found_ = find_discrepancies(*base_, *changed_, *edits_);
    drop_expected_absences();
    if (instructions_.empty() && plan_common_view()) {
      settings_.tell("the interface has changed; running both versions again, on what both have");
      base_ = observe_first(Side::before);
      changed_ = observe_first(Side::after);
      compare_first_runs();
    }
    has_begun_to_fail_ = base_->status.succeeded() && !changed_->status.succeeded();
    if (found_.tests.pairs.empty() && !has_begun_to_fail_) {
      throw Error("the two versions ran no instrumented code in a test that both have. The command "
                  "must build with $CC and $CXX, and files that are named as tests are not "
                  "instrumented. Its output is in {}",
                  checkout_.log_of(Side::after).string());
    }
  }

  /// Returns whether the versions' walks must be restricted, to make them comparable.
  bool plan_common_view() {
    for (const abi::Name function : found_.half_walked_functions) {
      instructions_.push_back({function, Kind::expose});
    }
    if (!found_.all.empty() || !instructions_.empty()) {
      for (const abi::Name name : names_of_one_side()) {
        instructions_.push_back({name, Kind::ignore});
      }
    }
    return !instructions_.empty();
  }

  /// The fields and links that only one version has. A walk that follows one of them gives other
  /// positions to what it meets.
  [[nodiscard]] std::set<abi::Name> names_of_one_side() const {
    std::set<abi::Name> names;
    for (const auto& [before, after] : found_.tests.pairs) {
      if (!before->calls.empty() && !after->calls.empty()) {
        std::ranges::set_symmetric_difference(before->view, after->view,
                                              std::inserter(names, names.end()));
      }
    }
    return names;
  }

  void drop_expected_absences() {
    const MissingTestFilter filter(*edits_, *changed_, found_.tests);
    std::erase_if(found_.all, [&](const Discrepancy& each) {
      return each.subject.what == Observed::absence && !filter.is_unexpected(*each.tests.before);
    });
  }

  [[nodiscard]] bool has_work_left() const { return !found_.all.empty() || has_begun_to_fail_; }

  void learn_noise(const Observation& again) {
    has_begun_to_fail_ = has_begun_to_fail_ && again.status.succeeded();
    const std::vector<Discrepancy> varying = find_discrepancies(*base_, again, *edits_).all;
    noise_.add_run(varying);
    for (std::set<uint64_t> kinds; const Discrepancy& each : varying) {
      if (kinds.insert(kind_of(each)).second) {
        noise_names_.insert(name_of_noise(each, *edits_));
      }
    }
    std::erase_if(found_.all, std::bind_front(&NoiseRecord::masks, &noise_));
  }

  /// Keeps the discrepancies that recur. If `replaces`, they are kept as that run showed them.
  void keep_repeated(const Observation& again, bool replaces) {
    has_begun_to_fail_ = has_begun_to_fail_ && !again.status.succeeded();
    std::map<std::pair<const Test*, uint64_t>, Discrepancy> repeated;
    for (Discrepancy& each : find_discrepancies(*base_, again, *edits_).all) {
      repeated.emplace(each.id(), std::move(each));
    }
    std::erase_if(found_.all, [&](Discrepancy& each) {
      const auto same = repeated.extract(each.id());
      if (same.empty()) {
        flaky_.insert(each.tests.before);
      } else if (replaces) {
        each = same.mapped();
      }
      return same.empty();
    });
    // A flake may have kept the first run from showing these. Later rounds confirm them.
    for (auto& [id, each] : repeated) {
      if (replaces && flaky_.contains(id.first) && !noise_.masks(each) &&
          each.subject.what != Observed::absence) {
        found_.all.push_back(std::move(each));
      }
    }
  }

  void store_baseline() const {
    Baseline baseline = summarize(*base_, noise_.observations());
    baseline.environment = digest_of_environment();
    baseline.noise_names.assign(noise_names_.begin(), noise_names_.end());
    checkout_.store_baseline(baseline);
  }

  void plan_explanation() {
    for (const auto& [id, degree] : edits_->all()) {
      instructions_.push_back({id, Kind::suspect});
    }
    std::ranges::stable_sort(found_.all, {},
                             [](const Discrepancy& each) { return each.tests.before->seconds; });
    std::map<uint64_t, size_t> counts;
    std::set<std::pair<abi::Name, Kind>> traced;
    const auto trace = [&](TestPair tests) {
      const bool is_short =
          std::max(tests.before->total_work(), tests.after->total_work()) < abi::work_of_short_test;
      for (const Test* test : {tests.before, tests.after}) {
        if (const Kind kind = is_short ? Kind::trace : Kind::trace_whole;
            traced.emplace(test->name, kind).second) {
          instructions_.push_back({test->name, kind});
        }
      }
    };
    for (const Discrepancy& each : found_.all) {
      const auto [before, after] = each.tests;
      const size_t count = ++counts[kind_of(each)];
      if (count <= max_itemized_calls && each.subject.call != no_call && each.call != no_call) {
        instructions_.push_back({key_of_call(*before, each.subject.call), Kind::itemize});
        instructions_.push_back({key_of_call(*after, each.call), Kind::itemize});
      }
      // Each kind of discrepancy gets a test, and then as many more as there is room for.
      if (after != nullptr && after->ending.kind != Ending::Kind::hung &&
          after->total_work() <= max_traced_work &&
          traced.size() < max_traced_tests * (count == 1 ? 2 : 1)) {
        trace(each.tests);
      }
    }
    if (report_.fails_on_inner) {
      std::ranges::for_each(found_.tests.pairs, trace);
    }
  }

  void confirm() {
    plan_explanation();
    const Observation old = observe(Side::before, "old");
    learn_noise(old);
    const Observation now = observe(Side::after, "new");
    if (now.has_runs() && !now.status.succeeded() == !changed_->status.succeeded()) {
      keep_repeated(now, /*replaces=*/true);
    } else { // the probes may be what has failed
      keep_repeated(spare_.emplace(observe(Side::after)), /*replaces=*/true);
    }
    if (report_.fails_on_inner) {
      learn_noise(observe(Side::before, "again"));
    }
    const Varying varying = varying_since_first_run(now);
    for (int round = 0; round < rounds_against_noise && may_be_noise(varying); ++round) {
      settings_.tell("some tests vary by themselves; running both versions once more");
      learn_noise(observe(Side::before));
      keep_repeated(observe(Side::after), /*replaces=*/false);
    }
    Comparison traced = compare_traced_tests();
    // Traces alone cannot tell the effects of a change from noise.
    for (Finding& finding : noise_.observations().empty() || report_.fails_on_inner
                                ? std::span<Finding>()
                                : traced.findings) {
      std::erase_if(finding.spread, [this](const std::string& name) {
        return !edits_->has_edited(pattern_of(name));
      });
    }
    report_.comparison.findings =
        blame(with_values(old), *edits_, traced.findings, settings_.accepts);
    add_inner_findings(traced);
  }

  /// The keys of tests, and the ids of their subjects.
  using Varying = std::set<std::pair<uint64_t, uint64_t>>;

  [[nodiscard]] Varying varying_since_first_run(const Observation& now) const {
    Varying varying;
    for (const Discrepancy& each : find_discrepancies(*changed_, now, *edits_).all) {
      varying.emplace(each.tests.before->key, each.subject.id());
    }
    return varying;
  }

  [[nodiscard]] bool may_be_noise(const Varying& varying) const {
    return std::ranges::any_of(found_.all, [&](const Discrepancy& each) {
      const Test* test = each.tests.before;
      return noise_.varies_now_and_then(test) || flaky_.contains(test) ||
             varying.contains({test->key, each.subject.id()});
    });
  }

  Comparison compare_traced_tests() {
    try {
      const trace::Sources before({checkout_.scratch("old")});
      const trace::Sources after({checkout_.scratch("new")});
      std::optional<trace::Sources> again;
      if (report_.fails_on_inner) {
        again.emplace(std::vector<std::string>{checkout_.scratch("again")});
      }
      Comparison traced = compare_traces(
          before, after, {.again = again ? &*again : nullptr, .accepts = settings_.accepts});
      report_.broken_lines = find_broken_lines(before, after, traced);
      return traced;
    } catch (const Error&) {
      if (report_.fails_on_inner) {
        throw;
      }
      return {}; // no test was traced, and the verdict does not depend on it
    }
  }

  /// Leaves out the discrepancies whose values turn out to be benign.
  [[nodiscard]] std::vector<ConfirmedDiscrepancy> with_values(const Observation& old) const {
    std::map<const Test*, const Test*> itemized;
    for (const auto& [first, again] : pair_tests(base_->tests, old.tests).pairs) {
      itemized[first] = again;
    }
    const auto values_of = [](const Test* test, CallIndex call) {
      return test != nullptr && test->values.contains(call) ? &test->values.at(call) : nullptr;
    };
    std::vector<ConfirmedDiscrepancy> confirmed;
    std::map<uint64_t, bool> is_change;
    for (Discrepancy each : found_.all) {
      const Values* was = values_of(itemized[each.tests.before], each.subject.call);
      const Values* now = values_of(each.tests.after, each.call);
      const Values none;
      if (each.subject.what == Observed::value && (was != nullptr || now != nullptr)) {
        each.change = change_of_facet(was != nullptr ? *was : none, now != nullptr ? *now : none,
                                      *each.tests.after, each.call, each.subject.detail,
                                      each.new_key, *edits_);
        is_change[kind_of(each)] |= each.change.has_value();
        if (!each.change) {
          continue;
        }
      }
      if (each.subject.what != Observed::absence) {
        const bool has_inputs =
            now != nullptr && !each.tests.after->call(each.call).has(abi::Event::is_callback);
        confirmed.push_back({each, has_inputs
                                       ? inputs_of(*now, each.tests.after->call(each.call), *edits_)
                                       : decltype(ConfirmedDiscrepancy::inputs)()});
      }
    }
    std::erase_if(confirmed, [&](const ConfirmedDiscrepancy& each) {
      const auto known = is_change.find(kind_of(each.discrepancy));
      return known != is_change.end() && !known->second;
    });
    return confirmed;
  }

  void add_inner_findings(const Comparison& traced) {
    std::vector<Finding>& findings = report_.comparison.findings;
    for (Finding finding : report_.fails_on_inner ? traced.findings : std::vector<Finding>()) {
      finding.effect.reset();
      blame_suspect(finding, *edits_);
      const std::string name = pattern_of(finding.cause.function);
      const auto is_known = [&](const Finding& each) { return each.cause.function == name; };
      if (!name.empty() && std::ranges::none_of(findings, is_known)) {
        finding.reach = std::max(finding.reach, Reach::inner);
        finding.is_accepted = finding.is_accepted || settings_.accepts(name);
        findings.push_back(std::move(finding));
      }
    }
  }

  void conclude() {
    report_.comparison.pairs = std::ranges::count_if(
        found_.tests.pairs, [](const TestPair& each) { return !each.before->is_idle(); });
    std::vector<const Test*> absent;
    for (const Discrepancy& each : found_.all) {
      if (each.subject.what == Observed::absence) {
        absent.push_back(each.tests.before);
      }
    }
    if (has_begun_to_fail_ && !settings_.accepts(exit_status_name)) {
      report_.command_failure =
          fmt::format("The command {}, and succeeded in the base. Its output is in {}",
                      changed_->status.describe(), checkout_.log_of(Side::after).string());
    } else if (!absent.empty() && !settings_.accepts(exit_status_name)) {
      report_absence(absent, found_.tests, report_);
    }
    if (!base_->status.succeeded()) {
      report_.notes.push_back(
          fmt::format("the command {} in the base, so some tests may not have run; see {}",
                      base_->status.describe(), checkout_.log_of(Side::before).string()));
    }
    for (const Test* test : found_.tests.removed) {
      report_.comparison.removed_runs.push_back(test->title);
    }
    note_noise({noise_names_.begin(), noise_names_.end()}, report_);
    note_unseen(found_, flaky_, report_);
    describe_change(*edits_, *changed_, found_.tests.added, settings_.accepts, report_);
  }

  Checkout& checkout_;
  const GateSettings& settings_;
  Report& report_;
  std::vector<abi::Instruction> instructions_;
  Costs usual_;
  std::optional<Observation> base_;
  std::optional<Observation> changed_;
  std::optional<Observation> spare_;
  std::optional<Edits> edits_;
  Discrepancies found_;
  bool has_begun_to_fail_ = false;
  NoiseRecord noise_;
  std::set<std::string> noise_names_;
  std::set<const Test*> flaky_;
};

} // namespace

void run_gate(Checkout& checkout, const GateSettings& settings, Report& report) {
  Gate(checkout, settings, report).run();
}

} // namespace tacit::compare

#include "compare/gaps.h"

#include "base/paths.h"
#include "compare/verdict/values.h"

#include <fmt/core.h>

namespace tacit::compare {

using namespace base;
using trace::Entity;

namespace {

/// A run with so many calls is likely to be a whole suite.
constexpr size_t calls_of_a_suite = 2000;

std::string some_of(std::vector<std::string> names) {
  constexpr size_t most = 4;
  const size_t more = names.size() - std::min(names.size(), most);
  names.resize(names.size() - more);
  return printable(join(names, ", ")) + (more == 0 ? "" : fmt::format(" and {} more", more));
}

std::set<abi::Name> entities_that_ran(const Observation& run) {
  std::set<abi::Name> ran;
  for (const Test& test : run.tests) {
    for (const auto& [id, call] : test.ran) {
      ran.insert(id);
    }
  }
  return ran;
}

bool is_product_source(const std::string& file, const Edits& edits) {
  const std::optional<abi::Role> role = edits.role_of(file);
  return role && role != abi::Role::test;
}

std::set<abi::Name> unseen_in(const Observation& run, abi::Unseen what) {
  const auto found = run.unseen.find(what);
  return found == run.unseen.end() ? std::set<abi::Name>() : found->second;
}

/// An edit that only the library's observed functions call shows in their results.
void report_unseen_edits(const Edits& edits, const Observation& changed, const Accepts& accepts,
                         Report& report) {
  const std::set<abi::Name> ran = unseen_in(changed, abi::Unseen::excluded_function);
  std::set<std::string> unseen;
  for (const auto& [id, degree] : edits.all()) {
    const Entity& entity = *edits.entity(id);
    // A function that may have no hook counts as called if the tests name it.
    const bool is_called =
        ran.contains(id) || changed.build.entities.named.contains(abi::name_of(entity.name));
    const bool is_accepted =
        accepts(entity.name) ||
        (degree == Edits::Degree::data && std::ranges::all_of(edits.data_of(id), accepts));
    if (entity.is_excluded && is_called && degree >= Edits::Degree::data && !is_accepted) {
      unseen.insert(entity.name);
    }
  }
  if (!unseen.empty()) {
    report.unseen_edits = fmt::format(
        "The tests call {}, which this change edited, but the settings leave out. What that does "
        "was not compared; stop excluding it, or accept it by its name.",
        some_of({unseen.begin(), unseen.end()}));
  }
}

void note_unseen_state(const Edits& edits, const Observation& changed, Report& report) {
  const auto note = [&](abi::Unseen what, std::string_view start) {
    std::vector<std::string> names;
    for (const abi::Name name : unseen_in(changed, what)) {
      names.push_back(name == 0 ? "an argument or a result" : edits.text_of(name));
    }
    std::ranges::sort(names);
    if (!names.empty()) {
      report.notes.push_back(fmt::format("{} {}", start, some_of(names)));
    }
  };
  note(abi::Unseen::union_member,
       "not compared, since the code does not say which member is in use: the union in");
  note(abi::Unseen::observers,
       "not asked, since the process had threads or could not be copied: the observers after");
  if (changed.unseen.contains(abi::Unseen::later_objects)) {
    report.notes.emplace_back("in long tests, the observers that allocate, print or are virtual "
                              "were asked only about the first objects");
  }
}

void list_untested(const Edits& edits, const Observation& changed, Report& report) {
  std::set<std::string> explained;
  std::set<std::pair<std::string, int>> places; // one source may be compiled under several names
  for (const Finding& finding : report.comparison.findings) {
    places.emplace(finding.cause.file, finding.cause.line);
    explained.insert(pattern_of(finding.cause.function));
    for (const auto* names : {&finding.spread, &finding.suspects, &finding.edited_data}) {
      explained.insert(names->begin(), names->end());
    }
  }
  const std::set<abi::Name> ran = entities_that_ran(changed);
  std::set<std::string> reached_data;
  for (const abi::Name id : ran) {
    std::ranges::copy(edits.degree(id) == Edits::Degree::none ? std::vector<std::string>()
                                                              : edits.data_of(id),
                      std::inserter(reached_data, reached_data.end()));
  }
  std::vector<Untested>& untested = report.comparison.untested;
  for (const auto& [id, degree] : edits.all()) {
    const Entity& entity = *edits.entity(id);
    const bool was_reached = ran.contains(id) || reached_data.contains(entity.name);
    if (degree != Edits::Degree::code || explained.contains(entity.name) ||
        entity.kind > Entity::Kind::variable || (was_reached && edits.is_new(entity)) ||
        !places.emplace(entity.file, entity.line).second) {
      continue;
    }
    if (!entity.is_excluded) {
      untested.push_back({entity.name, entity.file, entity.line, was_reached});
    }
  }
  std::ranges::sort(untested, {}, [](const Untested& each) {
    return std::tie(each.was_reached, each.file, each.line);
  });
}

void note_roles(const Edits& edits, Report& report) {
  std::vector<std::string> tests;
  std::vector<std::string> unbuilt;
  for (const std::string& file : edits.files()) {
    const std::optional<abi::Role> role = edits.role_of(file);
    if (role == abi::Role::test || (!role && is_source_file(file))) {
      (role ? tests : unbuilt).push_back(file);
    }
  }
  if (!tests.empty()) {
    report.notes.push_back(
        fmt::format("edited, and taken for tests: {} ('include-file' in tacit.conf says otherwise)",
                    some_of(tests)));
  }
  if (!unbuilt.empty()) {
    report.notes.push_back("edited, and in no program that ran: " + some_of(unbuilt));
  }
}

} // namespace

bool has_edited_tests(const Edits& edits) {
  return !std::ranges::all_of(
      edits.files(), [&](const std::string& file) { return is_product_source(file, edits); });
}

MissingTestFilter::MissingTestFilter(const Edits& edits, const Observation& changed,
                                     const TestPairs& tests)
    : are_all_unexpected_(!has_edited_tests(edits) ||
                          (!changed.status.succeeded() && tests.added.empty())) {
  const std::set<abi::Name> ran = entities_that_ran(changed);
  for (const auto& [id, degree] : edits.all()) {
    if (!ran.contains(id) && degree > Edits::Degree::callees) {
      std::ranges::copy(edits.predecessors(*edits.entity(id)),
                        std::inserter(unreached_edits_, unreached_edits_.end()));
    }
  }
}

bool MissingTestFilter::is_unexpected(const Test& absent) const {
  return !absent.is_child && !absent.is_framework &&
         (are_all_unexpected_ || std::ranges::any_of(absent.ran, [this](const auto& each) {
            return unreached_edits_.contains(each.first);
          }));
}

void report_absence(std::span<const Test* const> absent, const TestPairs& tests, Report& report) {
  // A crash ends the tests after it, and a changed result may be the input of the next.
  const std::vector<Finding>& findings = report.comparison.findings;
  if (!std::ranges::all_of(findings, &Finding::is_accepted) ||
      (!findings.empty() && !tests.added.empty())) {
    return;
  }
  std::vector<std::string> titles;
  std::ranges::transform(absent, std::back_inserter(titles), &Test::title);
  report.command_failure = fmt::format(
      "{} stopped running, so what {} reached was not compared: {}",
      count_of(absent.size(), "test"), absent.size() == 1 ? "it" : "they", some_of(titles));
}

std::string name_of_noise(const Discrepancy& noise, const Edits& edits) {
  const Test& test = *noise.tests.before;
  switch (noise.subject.what) {
  case Observed::value: {
    const Call& call = test.call(noise.subject.call);
    if (const abi::Name member = abi::Facet{noise.subject.detail}.member();
        member > abi::Facet::identity) {
      return edits.text_of(member);
    }
    return fmt::format("{} of {}", name_of_facet(call, noise.subject.detail, edits),
                       edits.text_of(call.function()));
  }
  case Observed::call_sequence:
    return "the calls that " + test.title + " makes";
  case Observed::callbacks:
    return "the callbacks of " + edits.text_of(test.call(noise.subject.call).function());
  case Observed::folded:
    return "some results of " + (edits.entity(noise.entity) != nullptr
                                     ? edits.entity(noise.entity)->name
                                     : "a function");
  case Observed::output:
    return noise.change->name.starts_with("file") ? "words or names of files"
                                                  : "words of the " + noise.change->name;
  case Observed::absence:
    return "whether " + test.title + " runs";
  case Observed::ending:
    return "how " + test.title + " ends";
  default:
    return "the " + noise.change->name + " of " + test.title;
  }
}

void note_noise(const std::vector<std::string>& names, Report& report) {
  if (!names.empty()) {
    report.notes.push_back("left out as noise, since it varied between runs of the base: " +
                           some_of(names));
  }
}

void note_unseen(const Discrepancies& found, const std::set<const Test*>& flaky, Report& report) {
  if (!flaky.empty()) {
    std::vector<std::string> titles;
    std::ranges::transform(flaky, std::back_inserter(titles), &Test::title);
    report.notes.push_back("left out as a flake, since it did not differ again: something in " +
                           some_of(titles));
  }
  if (found.unmatched_calls > 0) {
    report.notes.push_back(
        fmt::format("not compared: {} that the tests did not make in the same way again",
                    count_of(found.unmatched_calls, "call")));
  }
  if (found.tests_with_other_failed_allocations > 0) {
    report.notes.push_back(
        fmt::format("compared in part: {} in which the test's allocator fails at another point",
                    count_of(found.tests_with_other_failed_allocations, "run")));
  }
  if (found.partial_calls > 0) {
    report.notes.push_back(
        fmt::format("compared in part: {} on large objects, or with other parameters",
                    count_of(found.partial_calls, "call")));
  }
}

void describe_change(const Edits& edits, const Observation& changed,
                     std::span<const Test* const> added, const Accepts& accepts, Report& report) {
  std::ranges::transform(added, std::back_inserter(report.comparison.new_runs), &Test::title);
  list_untested(edits, changed, report);
  report_unseen_edits(edits, changed, accepts, report);
  note_unseen_state(edits, changed, report);
  note_roles(edits, report);
  for (const auto& [file, role] : changed.build.entities.files) {
    if (changed.build.files.contains(file)) {
      (role == abi::Role::test ? report.test_files : report.product_files).push_back(file);
    }
  }
  const auto is_suite = [](const Test& test) {
    return test.calls.size() >= calls_of_a_suite && test.is_whole_process &&
           test.program_sources == 0;
  };
  if (const auto suite = std::ranges::find_if(changed.tests, is_suite);
      suite != changed.tests.end() &&
      (!report.comparison.findings.empty() || has_edited_tests(edits))) {
    report.notes.push_back(fmt::format(
        "{} is one run of {}; to have each test named and compared alone, give the function that "
        "runs one as 'run-function' in tacit.conf",
        printable(suite->title), count_of(suite->calls.size(), "call")));
  }
}

} // namespace tacit::compare

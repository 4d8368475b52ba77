#include "cli/commands/laws.h"

#include "api/confirmation.h"
#include "base/text.h"
#include "cli/commands/console.h"
#include "cli/commands/fuzzing.h"
#include "compare/report/report.h"
#include "spec/file/laws.h"

#include <fmt/core.h>

namespace tacit::cli {
namespace {

/// The test is shown without the helpers that come before its `main`.
std::string print_counterexample(const api::BrokenLaw& law, const std::filesystem::path& folder,
                                 const api::Interface& interface) {
  const std::string values = law.values.empty() ? "" : fmt::format("  it gives {}\n", law.values);
  if (law.test.empty()) {
    return values + "  no test is given\n\n";
  }
  const std::string name =
      fmt::format("law_{:08x}", static_cast<uint32_t>(base::hash_text(law.law)));
  const std::string file = keep_file(folder, api::test_name(name, interface), law.test);
  return fmt::format("{}  this test fails, and is in {}\n{}\n", values, base::printable(file),
                     compare::indent_source(law.test.substr(law.test.find("\nint main("))));
}

} // namespace

std::string print_checked_laws(const api::LawReport& report, const spec::Spec& spec,
                               const std::filesystem::path& folder,
                               const api::Interface& interface) {
  std::ranges::for_each(report.unfit, note);
  for (const size_t line : report.untested) {
    note(fmt::format("{}:{}: no valid calls tested this law", spec.path, line));
  }
  for (const size_t line : report.unsteady) {
    note(fmt::format(
        "{}:{}: this law broke in the search, but its test passes, so it was set aside; "
        "the calls may depend on a file that others had left",
        spec.path, line));
  }
  std::string text;
  for (const api::BrokenLaw& each : report.broken) {
    text += fmt::format("{}:{}: broken law: {}\n{}", spec.path, each.line, each.law,
                        print_counterexample(each, folder, interface));
  }
  return fmt::format("{}{} tested {} of the {}: {} broken.\n", text,
                     base::count_of(report.cases, "case"), report.tested,
                     base::count_of(count_laws(spec), "law"),
                     report.broken.empty() ? "none" : base::with_commas(report.broken.size()));
}

std::string print_found_laws(const api::FoundLaws& found, const spec::Spec& old,
                             const std::filesystem::path& folder, const api::Interface& interface) {
  std::ranges::for_each(found.of_old.unfit, note);
  std::string text;
  for (const api::BrokenLaw& each : found.of_old.broken) {
    const bool is_kept =
        std::ranges::find(old.invariants, each.line, &spec::Invariant::line)->is_kept();
    text += fmt::format("{}: broken law: {}\n  {}\n{}", old.path, each.law,
                        is_kept ? "this line was kept: either it or the program is wrong"
                                : "it held when the spec was last learned, and is now left out",
                        print_counterexample(each, folder, interface));
  }
  for (const api::BrokenLaw& each : found.near_laws) {
    const std::string cause =
        each.culprit.empty() ? "" : fmt::format("; {} seems to be the cause", each.culprit);
    text +=
        fmt::format("nearly a law, so perhaps a bug: {}\n  it held in {}, and broke in {}{}\n{}",
                    each.law, base::count_of(each.held, "case"), base::with_commas(each.broken),
                    cause, print_counterexample(each, folder, interface));
  }
  return fmt::format("{}{}: {} found, which held in {}; {} more nearly {}.\n", text, old.path,
                     base::count_of(found.laws.size(), "law"),
                     base::count_of(found.of_old.cases, "case"), found.near_laws.size(),
                     found.near_laws.size() == 1 ? "holds" : "hold");
}

} // namespace tacit::cli

// A spec is read, printed in each form, and enforced, which binds and evaluates its expressions.
#include "checker/checker.h"
#include "checker/diff/spec_diff.h"
#include "spec/file/spec_file.h"
#include "tests/fuzz/harness.h"
#include "trace/sources.h"

using namespace tacit;
using namespace tacit::checker;

void fuzz(std::string_view input) {
  with_file("a.tacit", input, [&](const std::filesystem::path& path) {
    const Spec spec = read_spec(path);
    const std::string text = print_spec(spec);
    const Spec again = parse_spec(text, "the printed spec");
    expect(again.invariants.size() == spec.invariants.size(), "printing keeps each line: " + text);
    print_spec_as_json(spec);
    print_spec_as_daikon(spec);
    if (goes_deep(input)) {
      print_changes(changes_between(read_spec(TACIT_SEEDS "/spec/forms.tacit"), spec));
    }
    Checker checker(spec, /*strict=*/true);
    Sources({TACIT_SEEDS "/trace/forms.trace"}).read_all(checker.consumer());
    const Report report = checker.report();
    print_report(report, {.verbose = true});
    print_report_as_json(report);
    print_report_as_sarif(report);
    print_report_as_junit(report);
  });
}

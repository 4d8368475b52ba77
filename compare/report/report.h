// What `tacit compare` found, and the forms that it and a diff of traces are printed in.
#pragma once

#include "compare/engine/comparison.h"

#include <boost/json/fwd.hpp>

namespace tacit::compare {

inline constexpr std::string_view accept_trailer = "Tacit-Accept";

/// A line that the base's runs support, and that the new code breaks.
struct BrokenLine {
  std::string file;
  int line = 0;
  std::string text;
};

struct Report {
  std::string base; ///< as the user named it
  std::string commit;
  bool fails_on_inner = false;
  std::string error; ///< why nothing could be compared, if so
  Comparison comparison;
  std::string command_failure; ///< if the command has begun to fail, or tests have stopped running
  std::string unseen_edits;    ///< set if the effects of some edits could not be compared
  std::vector<BrokenLine> broken_lines;
  std::vector<std::string> notes;
  std::vector<std::string> product_files;
  std::vector<std::string> test_files;
  /// What the tests read that is no part of the checkout, and so may be secret.
  std::set<std::filesystem::path> outside_files;
  bool excludes_variables = false;

  [[nodiscard]] bool fails_on(const Finding& finding) const {
    return !finding.is_accepted && (fails_on_inner || finding.reach == Reach::outward);
  }
  [[nodiscard]] int status() const;
};

inline constexpr size_t line_width = 150;

/// Joins as many parts as fit in `room` bytes, and at least one.
std::string list_of(const std::vector<std::string>& parts, std::string_view separator = ", ",
                    size_t room = line_width);
/// "queue_put got the same inputs and gave another result".
std::string print_claim(const Finding& finding);
/// Its values, its runs and its spread, as indented lines.
std::string print_details(const Finding& finding);
/// Indents source code as a block of a report.
std::string indent_source(std::string_view source);
/// Its place, its claim after the label, and its details.
std::string print_in_full(const Finding& finding, std::string_view label = "");
boost::json::object json_of(const Finding& finding, const Report& report);
std::string describe(const Untested& function);

/// It fits a screen, unless it is `verbose`.
std::string print_report(const Report& report, bool verbose);
std::string print_report_as_markdown(const Report& report, bool verbose);
std::string print_report_as_json(const Report& report);
std::string print_report_as_sarif(const Report& report);

std::string print_trace_diff(const Comparison& comparison);

} // namespace tacit::compare

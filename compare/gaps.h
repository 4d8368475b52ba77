// Reports the gaps of a comparison: what it did not see, and what the tests do not reach.
#pragma once

#include "compare/report/report.h"
#include "compare/verdict/blame.h"

namespace tacit::compare {

/// Whether anything but the product's sources has changed, which could add a test or remove one.
bool has_edited_tests(const Edits& edits);

/// Tells a test that was removed on purpose from one that has stopped running.
class MissingTestFilter {
public:
  MissingTestFilter(const Edits& edits, const Observation& changed, const TestPairs& tests);
  [[nodiscard]] bool is_unexpected(const Test& absent) const;

private:
  bool are_all_unexpected_;
  std::set<abi::Name> unreached_edits_; ///< by their ids in the base
};

void report_absence(std::span<const Test* const> absent, const TestPairs& tests, Report& report);

std::string name_of_noise(const Discrepancy& noise, const Edits& edits);
void note_noise(const std::vector<std::string>& names, Report& report);
void note_unseen(const Discrepancies& found, const std::set<const Test*>& flaky, Report& report);

/// Adds to the report the edits that no finding accounts for, the new tests, and how each edited
/// file was classified.
void describe_change(const Edits& edits, const Observation& changed,
                     std::span<const Test* const> added, const Accepts& accepts, Report& report);

} // namespace tacit::compare

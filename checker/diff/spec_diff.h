#pragma once

#include "spec/file/spec.h"

namespace tacit::checker {

/// A line that was lost has no `after`, and one that was gained no `before`.
struct Change {
  spec::Place place;
  /// "lost", "gained", "weakened", "strengthened", "rejected", "only observed" or "enforced".
  std::string_view kind;
  std::string before;
  std::string after;
};

/// By meaning, in the order of their places.
std::vector<Change> changes_between(const spec::Spec& before, const spec::Spec& after);

/// Empty if there are none.
std::string print_changes(std::span<const Change> changes);

/// For a pull request.
std::string print_changes_as_markdown(std::span<const Change> changes);

/// A Markdown code block that nothing in the text can end.
std::string fenced(std::string_view text, std::string_view language);

} // namespace tacit::checker

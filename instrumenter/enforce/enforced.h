// The spec that is compiled into a file, and which of its lines apply at each point.
#pragma once

#include "spec/match/matching.h"

#include <filesystem>
#include <set>

namespace tacit::instrumenter {

struct CheckedLine {
  spec::Expr expr;              ///< bound to the function's point
  std::optional<size_t> object; ///< for a type's line: which of the function's objects it is about
  std::string claim;            ///< "violated on exit from f: ..."; for a walk, without the place
  std::string evidence;
  /// For a line of a type or of the program: the index of the view, and that of the line.
  std::optional<std::pair<size_t, size_t>> shared;
};

class EnforcedSpec {
public:
  /// Without `with_sequences`, only the lines that take constant time are checked.
  EnforcedSpec(const std::filesystem::path& path, bool with_sequences);

  /// The point's own lines, those of its objects' types, and those of the program.
  std::vector<CheckedLine> lines_at(const trace::PointPtr& point);

  [[nodiscard]] bool has_lines_on(const std::string& type) const { return types_.contains(type); }
  /// Whether some line may apply to a walk. Only the file that defines its type can tell for sure.
  [[nodiscard]] bool checks_walks() const { return checks_walks_; }

  /// Notes on the lines that do not fit this file's functions. Throws an Error for one that was
  /// written by hand.
  [[nodiscard]] std::string stale_notes() const;

private:
  bool with_sequences_;
  spec::Spec spec_;
  spec::Matcher matcher_;
  std::set<std::string> types_;
  bool checks_walks_ = false;
};

} // namespace tacit::instrumenter

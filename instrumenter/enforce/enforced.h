// The spec that is compiled into a file, and which of its lines are due at each point.
#pragma once

#include "spec/match/matching.h"

#include <filesystem>
#include <set>

namespace tacit::instrumenter {

struct DueLine {
  spec::Expr expr;              ///< bound to the function's point
  std::optional<size_t> object; ///< of a type's line: which of the function's objects it is about
  std::string claim;            ///< "violated on exit from f: ...". Of a walk, only the rest.
  std::string evidence;
  /// Of a line of a type or of the program: the numbers of the view, and of the line.
  std::optional<std::pair<size_t, size_t>> shared;
};

class Enforced {
public:
  /// Without `with_sequences`, only lines that take constant time are due.
  Enforced(const std::filesystem::path& path, bool with_sequences);

  /// The point's own, and those of its objects' types and of the program.
  std::vector<DueLine> lines_at(const trace::PointPtr& point);

  [[nodiscard]] bool has_lines_on(const std::string& type) const { return types_.contains(type); }
  /// Whether some line may be one for a walk. Only the file that defines its type can tell.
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

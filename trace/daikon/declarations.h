// Daikon's declarations of program points, in its formats 1 and 2.
#pragma once

#include "base/line_reader.h"
#include "trace/model/point.h"

#include <map>
#include <mutex>

namespace tacit::trace {

struct DaikonVariable {
  std::string written; ///< its name in the file
  Variable variable;
  std::optional<std::string> constant; ///< its value, which samples then leave out
};

/// A declared point, and how its samples fill the columns of one of tacit's.
struct DaikonPoint {
  std::vector<DaikonVariable> variables;
  std::string type; ///< the class that a `parent` record names
  /// The variable that those records treat as `this`, followed by its `.` or `->`.
  std::string holder;
  PointPtr point;
  /// The column of each variable. A parameter has none at an exit, where its value on entry is
  /// used.
  std::vector<std::optional<size_t>> columns;
  const DaikonPoint* entry = nullptr; ///< of an exit
  size_t site = 0;
};

class DaikonDeclarations {
public:
  /// If `line` is blank, a comment, or the start of a declaration, consumes it and returns true.
  bool read(std::string_view line, base::LineReader& lines);
  /// Null if it is not declared. Several threads may call this at once.
  const DaikonPoint* find(std::string_view name);

private:
  void read_format_1(base::LineReader& lines);
  void read_format_2(std::string_view name, base::LineReader& lines);
  DaikonPoint& declare(std::string_view name, base::LineReader& lines);
  const DaikonPoint* resolve(const std::string& name);

  bool has_comparability_ = true;
  std::mutex mutex_;
  std::map<std::string, DaikonPoint, std::less<>> points_;
  std::map<std::string, std::vector<ReturnSite>, std::less<>> exits_; ///< by function
  DaikonPoint repeated_;
};

/// Undoes format 2's escapes for blanks and backslashes.
std::string unescape_name(std::string_view name);

} // namespace tacit::trace

#pragma once

#include "trace/model/block.h"

namespace tacit::trace {

/// A variable's latest value. Most values repeat from sample to sample, and are parsed only once.
struct DaikonValue {
  std::string text;
  Presence presence = Presence::missing;
  int64_t scalar = 0; ///< or a sequence's size
  std::vector<int64_t> elements;
  size_t longest = 0; ///< of its texts so far

  /// Returns whether the text is valid.
  bool parse(std::string_view written, const Variable& variable);
  void add_to(Column& column, const Variable& variable) const;

private:
  bool parse_text(std::string_view written);
  bool parse_elements(std::string_view written, Kind kind);
};

} // namespace tacit::trace

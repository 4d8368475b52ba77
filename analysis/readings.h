// A coarse view of a point's variables, in which equal kinds of values look alike.
#pragma once

#include "trace/model/block.h"
#include "trace/model/point.h"

namespace tacit::analysis {

/// Of a number. Small ones have a level each, and larger ones share it with those of as many bits.
using Level = int;
inline constexpr Level greatest_exact = 4;
inline constexpr Level no_value = greatest_exact + 65;

std::string in_words(Level level);

/// Digits other than 0 are alike, and so are small letters, capitals, and what is not ASCII.
char class_of(int64_t character);

/// A variable, or a sequence's size. It lasts as long as its point.
struct Reading {
  const trace::Point* point;
  size_t column;
  std::optional<size_t> before; ///< the column of its value on entry, if it may have changed
  uint64_t hash;
  bool is_given; ///< an input, at a later point

  [[nodiscard]] const trace::Variable& variable() const { return point->variables[column]; }
  [[nodiscard]] bool is(trace::Kind kind) const {
    return !variable().is_sequence() && variable().kind == kind;
  }
  [[nodiscard]] bool is_counted() const {
    return !is(trace::Kind::pointer) && !is(trace::Kind::real);
  }

  [[nodiscard]] Level level(const trace::Block& block, size_t row) const;
  /// Less the value in another column. Of a pointer or a real number, only whether they differ.
  [[nodiscard]] Level minus(size_t other, const trace::Block& block, size_t row) const;
  /// Since the entry, or `no_value`.
  [[nodiscard]] Level change(const trace::Block& block, size_t row) const {
    return before ? minus(*before, block, row) : no_value;
  }

  [[nodiscard]] std::string name() const;
  /// These two put a level in a sentence. `words` stand for it if the variable is counted.
  [[nodiscard]] std::string has(Level level, const std::string& words) const;
  [[nodiscard]] std::string changes(Level level, const std::string& words) const;
  /// That its text has those two classes side by side. A zero stands for either end.
  [[nodiscard]] std::string has_pair(char first, char second) const;
};

/// Of the variables that the function works with, up to a limit.
std::vector<Reading> readings_of(const trace::Point& point);

} // namespace tacit::analysis

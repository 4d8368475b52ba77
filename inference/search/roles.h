// What the rows show of a point's variables and branches, as far as it bears on a line's worth.
#pragma once

#include "spec/expr/expr.h"
#include "trace/model/block.h"
#include "trace/model/point.h"

#include <set>

namespace tacit::inference {

class Roles {
public:
  static constexpr size_t few_values = 3;

  Roles(const trace::Point& point, const trace::Block& rows);

  /// How many values it took, counted to just over a few.
  [[nodiscard]] size_t variety(size_t column) const { return variety_[column]; }
  /// Whether the function may store to it, and never looks at what it held on entry.
  [[nodiscard]] bool is_unread(size_t column) const { return is_unread_[column]; }
  [[nodiscard]] bool is_command_line(size_t column) const { return is_command_line_[column]; }
  [[nodiscard]] bool is_a_path(size_t column) const { return is_a_path_[column]; }
  /// Whether it is a field of the result that is recorded through an argument too.
  [[nodiscard]] bool is_alias(size_t column) const { return is_alias_[column]; }
  [[nodiscard]] bool is_output(size_t column) const { return is_output_[column]; }
  /// Whether the code branches on just these, and every run went the same way.
  [[nodiscard]] bool went_one_way(const std::vector<size_t>& columns) const {
    return one_sided_.contains(columns);
  }
  [[nodiscard]] bool has_untaken_exit() const { return has_untaken_exit_; }
  /// What the code branches on, as far as it can be said at this point.
  [[nodiscard]] const std::vector<spec::Expr>& conditions() const { return conditions_; }
  /// Without `orig` around what the function never changes.
  [[nodiscard]] spec::Expr simplified(const spec::Expr& line) const;

private:
  void find_unread();
  void find_outputs(const trace::Block& rows);
  void find_environment(const trace::Block& rows);
  void find_returned_argument(const trace::Block& rows);
  void find_untaken_ways(const trace::Block& rows);

  const trace::Point& point_;
  std::vector<size_t> variety_;
  std::vector<bool> is_unread_;
  std::vector<bool> is_command_line_;
  std::vector<bool> is_a_path_;
  std::vector<bool> is_alias_;
  std::vector<bool> is_output_;
  std::vector<std::optional<size_t>> later_; ///< for a value on entry that never changes: its twin
  std::vector<spec::Expr> conditions_;
  std::set<std::vector<size_t>> one_sided_;
  bool has_untaken_exit_ = false;
};

} // namespace tacit::inference

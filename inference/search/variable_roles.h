// What a point's rows show about its variables and branches, as far as that affects a line's worth.
#pragma once

#include "spec/expr/expr.h"
#include "trace/model/block.h"
#include "trace/model/point.h"

#include <set>

namespace tacit::inference {

class VariableRoles {
public:
  static constexpr size_t few_values = 3;

  VariableRoles(const trace::Point& point, const trace::Block& rows);

  /// How many distinct values the column has. Counting stops just above `few_values`.
  [[nodiscard]] size_t variety(size_t column) const { return variety_[column]; }
  /// Whether the function may store to it, but never reads its value on entry.
  [[nodiscard]] bool is_unread(size_t column) const { return is_unread_[column]; }
  [[nodiscard]] bool is_command_line(size_t column) const { return is_command_line_[column]; }
  [[nodiscard]] bool is_a_path(size_t column) const { return is_a_path_[column]; }
  /// Whether it is a field of the result that is also recorded through an argument.
  [[nodiscard]] bool is_alias(size_t column) const { return is_alias_[column]; }
  [[nodiscard]] bool is_output(size_t column) const { return is_output_[column]; }
  /// Whether the code branches on exactly these columns, and every run took the same side.
  [[nodiscard]] bool has_one_sided_branch(const std::vector<size_t>& columns) const {
    return one_sided_.contains(columns);
  }
  [[nodiscard]] bool has_untaken_exit() const { return has_untaken_exit_; }
  /// The function's branch conditions that can be expressed at this point.
  [[nodiscard]] const std::vector<spec::Expr>& conditions() const { return conditions_; }
  /// The line without `orig` around the variables that the function never changes.
  [[nodiscard]] spec::Expr simplified(const spec::Expr& line) const;

private:
  void find_unread();
  void find_outputs(const trace::Block& rows);
  void find_environment(const trace::Block& rows);
  void find_returned_argument(const trace::Block& rows);
  void find_untaken_branches(const trace::Block& rows);

  const trace::Point& point_;
  std::vector<size_t> variety_;
  std::vector<bool> is_unread_;
  std::vector<bool> is_command_line_;
  std::vector<bool> is_a_path_;
  std::vector<bool> is_alias_;
  std::vector<bool> is_output_;
  /// For the entry value of a variable that never changes: its column at the exit.
  std::vector<std::optional<size_t>> post_state_of_;
  std::vector<spec::Expr> conditions_;
  std::set<std::vector<size_t>> one_sided_;
  bool has_untaken_exit_ = false;
};

} // namespace tacit::inference

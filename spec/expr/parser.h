#pragma once

#include "base/error.h"
#include "spec/expr/expr.h"

namespace tacit::spec {

/// An error at some offset in an expression's text. The caller adds the file and the line.
class ExprError : public base::Error {
public:
  ExprError(size_t offset, const std::string& cause) : base::Error("{}", cause), offset_(offset) {}
  [[nodiscard]] size_t offset() const { return offset_; }

private:
  size_t offset_;
};

/// The result is not bound to a point yet.
Expr parse_expr(std::string_view text);
/// Like `parse_expr`, but returns null instead of throwing.
Expr try_parse(std::string_view text);

/// Parses what follows the word `modifies` in a spec: a list of variables, or `nothing`.
Expr parse_modifies(std::string_view text);

/// Reads the quoted text that starts at `offset`, and moves `offset` past it.
std::string parse_quoted(std::string_view text, size_t& offset);

} // namespace tacit::spec

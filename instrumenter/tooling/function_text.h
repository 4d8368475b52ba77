// Where a function is in its file, and what it takes to add code to it.
#pragma once

#include "instrumenter/plan/outline.h"
#include "trace/model/schema.h"

#include <map>
#include <set>

namespace tacit::instrumenter {

/// Positions are offsets in the file.
struct FunctionText {
  trace::FunctionSchema schema;
  bool is_cplusplus = false;
  size_t begin = 0;
  size_t body = 0; ///< just after its opening brace
  size_t end = 0;  ///< at its closing brace
  /// Each `return`, and the end of its value.
  std::vector<std::pair<size_t, size_t>> returns;
  bool reaches_end = false;
  /// In C, just past the leading declarations if they have no side effects. Otherwise `body`.
  size_t after_declarations = 0;
  /// Where its only exit is, if that is its closing brace or a last `return` of a variable.
  std::optional<size_t> only_exit;
  std::string result_name = "tacit_result"; ///< the returned variable's name, if there is one
  std::string result;                       ///< a declaration of `tacit_result`; empty for void

  /// Each is empty, or says why the function can take no comment, no code, or no code at its
  /// returns.
  std::string no_text;
  std::string no_code;
  std::string no_exit_code;

  std::set<std::string> changed; ///< parameters that the body may assign
  std::set<std::string> locals;
  std::set<std::string> named_functions; ///< those that it calls or takes the address of
  /// Globals that its callees use, and that are not declared before it.
  std::set<std::string> later_globals;
  /// The file and the offset of the definition of each type that it works on.
  std::map<std::string, std::pair<std::string, size_t>> types;
};

FunctionText text_of(const Outline& outline, const trace::FunctionSchema& schema);

} // namespace tacit::instrumenter

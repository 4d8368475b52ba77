// The statements of a test that is being written.
#pragma once

#include "api/code/names.h"

namespace tacit::api {

struct TestBody {
  const Interface& interface;
  Names names;
  std::string text;
  std::string indent = "  ";

  void add(const std::string& statement) { text += indent + statement + "\n"; }

  /// Adds parentheses where `assert` would take the comma in `<A, B>` to separate its own
  /// arguments.
  void add_assertion(const std::string& condition) {
    const bool has_template =
        interface.is_cxx && condition.find(',', condition.find('<')) != std::string::npos;
    add(has_template ? "assert((" + condition + "));" : "assert(" + condition + ");");
  }
};

} // namespace tacit::api

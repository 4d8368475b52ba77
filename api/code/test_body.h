// The statements of a test, as far as they are written.
#pragma once

#include "api/code/names.h"

namespace tacit::api {

struct TestBody {
  const Interface& interface;
  Names names;
  std::string text;
  std::string indent = "  ";

  void add(const std::string& statement) { text += indent + statement + "\n"; }

  /// A macro does not know that template arguments belong together.
  void add_assertion(const std::string& condition) {
    const bool has_template =
        interface.is_cxx && condition.find(',', condition.find('<')) != std::string::npos;
    add(has_template ? "assert((" + condition + "));" : "assert(" + condition + ");");
  }
};

} // namespace tacit::api

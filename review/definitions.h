// Finds where a file defines functions and types, for a spec that comes without traces.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tacit::review {

struct Definition {
  std::string name; ///< unqualified
  int line;
};

/// In the order of the text. A macro that is used like a function may be listed too.
std::vector<Definition> definitions_in(std::string_view source);

/// The name by which a function or a type is listed: `put` of `ns::Ring<int>::put`.
std::string last_name(std::string_view qualified);

} // namespace tacit::review

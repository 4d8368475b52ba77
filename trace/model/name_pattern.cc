#include "trace/model/name_pattern.h"

#include "base/error.h"
#include "base/text.h"
#include "trace/model/point.h"

#include <array>

namespace tacit::trace {

using namespace base;

NamePattern::NamePattern(const std::string& pattern) {
  if (const int code = regcomp(&compiled_, pattern.c_str(), REG_EXTENDED | REG_NOSUB); code != 0) {
    std::array<char, 128> cause{};
    regerror(code, &compiled_, cause.data(), cause.size());
    throw Error("{} is not a regular expression: {}", quote(pattern, '\''), cause.data());
  }
}

bool NamePattern::matches(std::string_view signature) const {
  return is_found_in(std::string(function_name(signature)));
}

bool NamePattern::is_found_in(const std::string& text) const {
  return regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
}

} // namespace tacit::trace

#include "base/json_text.h"

#include "base/text.h"

#include <boost/json/serialize.hpp>
#include <fmt/core.h>
#include <llvm/Support/JSON.h>

namespace tacit::base {
namespace {

void write(const boost::json::value& value, llvm::json::OStream& out) {
  if (value.is_object()) {
    out.object([&] {
      for (const auto& field : value.get_object()) {
        out.attributeBegin(valid_utf8(field.key()));
        write(field.value(), out);
        out.attributeEnd();
      }
    });
  } else if (value.is_array()) {
    out.array([&] {
      for (const auto& element : value.get_array()) {
        write(element, out);
      }
    });
  } else if (value.is_string()) {
    out.value(valid_utf8(value.get_string()));
  } else if (value.is_double()) {
    out.rawValue(fmt::format("{}", value.get_double())); // LLVM has 0.10000000000000001, Boost 1E-1
  } else {
    out.rawValue(boost::json::serialize(value));
  }
}

} // namespace

std::string json_text(const boost::json::value& value) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream out(stream, /*IndentSize=*/2);
  write(value, out);
  return text + "\n";
}

} // namespace tacit::base

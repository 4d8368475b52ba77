#include "api/search/substitutes.h"

namespace tacit::api {

bool makes_from_literals(const Operation& operation, const Value& product) {
  const Value& result = operation.result;
  const auto is_literal = [](const Value& each) {
    return each.is_number() || each.is_text || each.kind == Kind::string;
  };
  return operation.obstacle.empty() && operation.variadic_id == 0 && result.kind == Kind::object &&
         result.type == product.type && result.passing == product.passing && !result.is_const &&
         std::ranges::all_of(operation.parameters, is_literal);
}

Call with_literals_of(const Call& other, uint32_t operation, const Library& library) {
  const std::vector<Value>& offered = library.operation_of(other).parameters;
  const std::vector<Value>& parameters = library.interface.operations[operation].parameters;
  Call call{operation, std::vector<Argument>(parameters.size())};
  for (size_t i = 0; i < parameters.size(); ++i) {
    const auto same = std::ranges::find_if(offered, [&](const Value& each) {
      return each.kind == parameters[i].kind && each.type == parameters[i].type;
    });
    if (same != offered.end() && other.arguments[same - offered.begin()].object == no_call) {
      call.arguments[i] = other.arguments[same - offered.begin()];
    }
  }
  for (const Value& each : parameters) {
    if (each.length >= 0) {
      call.arguments[each.length].number = -1; // the length of the whole array
    }
  }
  return call;
}

} // namespace tacit::api

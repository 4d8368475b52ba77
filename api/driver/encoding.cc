#include "api/driver/encoding.h"

#include "abi/interpreter.h"
#include "base/byte_writer.h"

#include <cassert>

namespace tacit::api {
namespace {

using Encoded = abi::EncodedArgument;
using Gives = abi::EncodedCall::Gives;

Gives gives_of(const Operation& operation, const Interface& interface) {
  const Value* product = product_of(operation);
  return product == nullptr                ? Gives::nothing
         : product->is_text                ? Gives::text
         : is_held_by_pointer(*product)    ? Gives::pointer
         : interface.gives_view(operation) ? Gives::view
                                           : Gives::value;
}

void encode_argument(const Sequence& sequence, const Call& call, size_t index,
                     const Library& library, base::ByteWriter& out) {
  const Value& parameter = library.operation_of(call).parameters[index];
  const Argument& argument = call.arguments[index];
  Encoded encoded{.number = static_cast<uint64_t>(argument.number), .kind = Encoded::Kind::number};
  if (argument.is_null) {
    encoded = {.number = UINT64_MAX, .kind = Encoded::Kind::null};
  } else if (argument.object != no_call) {
    const Value& product = *product_of(library.operation_of(sequence[argument.object]));
    encoded = {.cast = library.stubs.cast(product.type, parameter.type),
               .slot = static_cast<uint16_t>(argument.object),
               .carried = static_cast<uint16_t>(argument.carried),
               .kind = Encoded::Kind::object,
               .is_consumed = argument.is_consumed || library.usage.consumes(call.operation, index),
               .relations = library.usage.allowed_relations(call.operation, index)};
  } else if (parameter.kind == Kind::string) {
    encoded = {.bytes = static_cast<uint32_t>(argument.bytes.size()),
               .kind = Encoded::Kind::input,
               .terminator_bytes = 1};
  } else if (parameter.kind == Kind::array && is_input(parameter)) {
    const size_t room = capacity_of(parameter, argument) * parameter.bytes;
    const uint8_t terminator = room > argument.bytes.size() ? 1 : 0;
    const bool is_string = parameter.is_text && parameter.type == "char";
    encoded = {.bytes = static_cast<uint32_t>(room - terminator),
               .kind = argument.is_unterminated                ? Encoded::Kind::guarded_input
                       : !is_output_array(parameter, argument) ? Encoded::Kind::input
                       : is_string                             ? Encoded::Kind::output_text
                                                               : Encoded::Kind::output,
               .element_bytes = static_cast<uint8_t>(parameter.bytes),
               .terminator_bytes = terminator,
               .is_counted_by_result = parameter.length >= 0 &&
                                       library.operation_of(call).result.kind == Kind::integer};
  }
  out.fixed(encoded);
  const size_t start = out.bytes.size();
  out.bytes += argument.bytes;
  out.bytes.resize(start + encoded.bytes);
}

} // namespace

std::string encode_sequence(const Sequence& sequence, const Library& library) {
  assert(is_well_formed(sequence, library.interface) && "the interpreter trusts what it is sent");
  base::ByteWriter out;
  for (size_t i = 0; i < sequence.size(); ++i) {
    const Call& call = sequence[i];
    const Operation& operation = library.operation_of(call);
    out.fixed(abi::EncodedCall{.stub = call.operation + 1,
                               .destructor = library.stubs.destructor(call.operation),
                               .iterations = call.iterations,
                               .failing_allocation = call.failing_allocation,
                               .loop = static_cast<uint16_t>(loop_size(sequence, i)),
                               .view_bytes = static_cast<uint16_t>(operation.result.bytes),
                               .arguments = static_cast<uint16_t>(call.arguments.size()),
                               .gives = gives_of(operation, library.interface)});
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      encode_argument(sequence, call, index, library, out);
    }
  }
  return out.bytes;
}

} // namespace tacit::api

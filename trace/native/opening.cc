#include "trace/native/opening.h"

#include "base/text.h"

#include <fmt/core.h>

namespace tacit::trace {

using namespace base;

Opening read_opening(uint64_t number, ByteReader& in) {
  if (number != static_cast<uint64_t>(abi::StreamVersion::first) &&
      number != static_cast<uint64_t>(abi::StreamVersion::second)) {
    throw Error("the program was built with a later tacit, whose records have format {}",
                number + 1);
  }
  Opening opening{static_cast<abi::StreamVersion>(number), in.varint()};
  Run& run = opening.run;
  run.test = in.sized();
  const std::string_view command = in.sized();
  for (const std::string_view word :
       split(command.ends_with('\0') ? command.substr(0, command.size() - 1) : command, '\0')) {
    run.command.emplace_back(word);
  }
  for (const char byte : in.sized()) {
    run.build += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  }
  run.input = in.sized();
  return opening;
}

Opening opening_of(std::string_view records) {
  ByteReader in(records);
  const uint64_t head = in.varint();
  if (abi::kind_of(head) != abi::Record::begin) {
    throw Error("a thread's records do not begin as they should");
  }
  return read_opening(head >> abi::record_bits, in);
}

} // namespace tacit::trace

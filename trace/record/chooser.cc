#include "trace/record/chooser.h"

#include <algorithm>

namespace tacit::trace {

Chooser::Chooser(abi::Session& session, Choose choose)
    : choices_(*reinterpret_cast<abi::Choices*>(session.data.data())), choose_(std::move(choose)) {
  for (abi::Ring& ring : std::span(session.rings).first(abi::Choices::rings)) {
    ring.state = abi::RingState::claimed;
  }
  session.has_choices = true;
}

void Chooser::answer(std::string_view offered) {
  const uint64_t hash = hash_of_description(offered);
  abi::Choices::Entry* entry = choices_.find(hash);
  if (entry == nullptr || entry->hash == hash || entries_ == abi::Choices::max_entries) {
    return;
  }
  Description description = decode_description(offered);
  narrow(description, choose_);
  if (const std::string bytes = encode_description(description);
      bytes_ + bytes.size() <= choices_.descriptions.size()) {
    std::ranges::copy(bytes, &choices_.descriptions[bytes_]);
    entry->offset = static_cast<uint32_t>(bytes_);
    bytes_ += bytes.size() + -bytes.size() % alignof(abi::Function);
  }
  entry->hash = hash;
  ++entries_;
}

} // namespace tacit::trace

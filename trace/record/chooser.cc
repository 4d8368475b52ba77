#include "trace/record/chooser.h"

#include "trace/record/call_shapes.h"

#include <algorithm>

namespace tacit::trace {

Chooser::Chooser(abi::Session& session, Choose choose, std::unique_ptr<RunConsumer> reader)
    : choices_(*reinterpret_cast<abi::Choices*>(session.data.data())), choose_(std::move(choose)),
      reader_(std::move(reader)) {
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
  if (choose_) {
    narrow(description, choose_);
  }
  const bool has_shape =
      reader_ != nullptr && description.schema.probes[0].kind == PointKind::entry;
  const std::string bytes = has_shape ? encode_with_shape(std::move(description), *reader_)
                                      : encode_description(std::move(description));
  if (bytes_ + bytes.size() <= choices_.descriptions.size()) {
    std::ranges::copy(bytes, &choices_.descriptions[bytes_]);
    entry->offset = static_cast<uint32_t>(bytes_);
    entry->has_shape = has_shape;
    bytes_ += bytes.size() + -bytes.size() % alignof(abi::CallShape);
  }
  entry->hash = hash;
  ++entries_;
}

} // namespace tacit::trace

#include "runtime/record/choices.h"

#include "runtime/memory/system.h"
#include "runtime/record/blocked_signals.h"
#include "runtime/record/session_map.h"

namespace tacit::runtime {

Choice choice_for(const abi::Function* whole, abi::Session& session, RingWriter& ring) {
  abi::Choices* choices = session.has_choices ? choices_of(session) : nullptr;
  if (choices == nullptr) {
    return {whole};
  }
  const std::span<const uint8_t> schema = abi::schema_of(whole);
  const uint8_t* end = schema.data() + schema.size();
  const auto hash = load<uint64_t>(end);
  const auto find = [&] {
    const abi::Choices::Entry* entry = choices->find(hash);
    return entry != nullptr && entry->hash == hash ? entry : nullptr;
  };
  const abi::Choices::Entry* entry = find();
  if (entry == nullptr) {
    const BlockedSignals blocked;
    ring.offer({reinterpret_cast<const uint8_t*>(whole), end + sizeof hash});
    entry = find();
  }
  if (entry == nullptr || entry->offset == 0) {
    return {whole};
  }
  const uint8_t* chosen = &choices->descriptions[entry->offset];
  if (!entry->has_shape) {
    return {reinterpret_cast<const abi::Function*>(chosen)};
  }
  const auto* shape = reinterpret_cast<const abi::CallShape*>(chosen);
  return {reinterpret_cast<const abi::Function*>(shape->description.get().data()), shape};
}

} // namespace tacit::runtime

#include "runtime/record/catalogues.h"

#include <algorithm>

namespace tacit::runtime {
namespace {

constinit std::array<std::atomic<const abi::Catalogue*>, abi::max_catalogues / 4> waiting{};
std::atomic<size_t> added = 0;
std::atomic<size_t> sent = 0;

bool is_first_to_send(abi::Session& session, uint64_t hash) {
  constexpr size_t max_probes = 64;
  for (size_t i = 0; i < max_probes; ++i) {
    uint64_t found = 0;
    if (session.catalogues[(hash + i) % abi::max_catalogues].compare_exchange_strong(found, hash) ||
        found == hash) {
      return found == 0;
    }
  }
  return true;
}

} // namespace

// The dynamic loader runs constructors and destructors one at a time.
void add_catalogue(const abi::Catalogue* catalogue) {
  if (added < waiting.size()) {
    waiting[added] = catalogue;
    ++added;
  }
}

void remove_catalogue(const abi::Catalogue* catalogue) {
  for (size_t i = sent; i < added; ++i) {
    const abi::Catalogue* expected = catalogue;
    waiting[i].compare_exchange_strong(expected, nullptr);
  }
}

void send_catalogues(abi::Session& session, RingWriter& ring) {
  const size_t end = added;
  for (size_t i = sent.exchange(end); i < end; ++i) {
    const abi::Catalogue* catalogue = waiting[i].exchange(nullptr);
    if (catalogue != nullptr && is_first_to_send(session, catalogue->hash)) {
      ring.send_description(abi::catalogue_number,
                            {reinterpret_cast<const uint8_t*>(catalogue + 1), catalogue->bytes});
    }
  }
}

} // namespace tacit::runtime

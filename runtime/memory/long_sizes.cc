#include "runtime/memory/long_sizes.h"

#include "runtime/memory/scalars.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <bit>

namespace tacit::runtime {
namespace {

// Costs are in bytes of text that could be scanned in the same time.
constexpr uint32_t node_cost = 128;
constexpr uint32_t system_call_cost = 4 * page_bytes;
constexpr uint32_t leak_per_sample = 1024;
constexpr uint32_t bucket_size = 16U << 20U;
constexpr uint32_t max_walk_cost = 64U << 20U;

/// One walk's charges.
class Walk {
public:
  Walk(const abi::Step& step, Memory& memory) : memory_(memory), spent_(memory.walk_cost_of(step)) {
    spent_ -= std::min(spent_, leak_per_sample);
    limit_ = spent_ > bucket_size ? 0 : spent_ + max_walk_cost;
  }

  [[nodiscard]] bool can_go_on() const { return spent_ < limit_; }

  template <typename... Arguments>
  const uint8_t* read(uintptr_t address, const Arguments&... arguments) {
    const uint8_t* read = memory_.peek(address, arguments...);
    charge(read == at_address(address) || is_page_remembered(address) ? 0 : system_call_cost);
    return read;
  }

  void charge(size_t cost) { spent_ += static_cast<uint32_t>(cost); }

private:
  Memory& memory_;
  uint32_t& spent_;
  uint32_t limit_;
};

/// Where the text ends or is not written: at a NUL, or at a word of paint.
size_t bytes_before_end(const uint8_t* bytes, size_t count) {
  using Words [[gnu::vector_size(sizeof(Bytes))]] = uint32_t;
  constexpr size_t chunk = 4 * sizeof(Bytes);
  size_t at = 0;
  for (; at + chunk <= count; at += chunk) {
    const auto part = [&](size_t index) { return load<Bytes>(bytes + at + index * sizeof(Bytes)); };
    const Bytes least = __builtin_elementwise_min(__builtin_elementwise_min(part(0), part(1)),
                                                  __builtin_elementwise_min(part(2), part(3)));
    // Paint goes on to the end of its object, so it is enough to look for it now and then.
    const auto is_painted = std::bit_cast<Words>(part(3)) == static_cast<uint32_t>(all_paint);
    if (first_true(std::bit_cast<Bytes>(least == 0) | std::bit_cast<Bytes>(is_painted)) <
        sizeof(Bytes)) {
      break;
    }
  }
  const size_t nul = at + bytes_before(0, bytes + at, std::min(count - at, chunk));
  for (; at + sizeof(uint32_t) <= nul; ++at) {
    if (is_paint(load<uint32_t>(bytes + at), sizeof(uint32_t))) {
      return at;
    }
  }
  return nul;
}

} // namespace

std::optional<uint64_t> rest_of_text(const abi::Step& step, uintptr_t address, uint64_t limit,
                                     Extent extent, Memory& memory) {
  uint64_t size = 0;
  for (Walk walk(step, memory); size < limit;) {
    // Page by page, because the text may end just before memory that cannot be read.
    const size_t piece =
        std::min({limit - size, extent.bytes, page_bytes - (address + size) % page_bytes});
    const uint8_t* bytes = walk.can_go_on() ? walk.read(address + size, piece, extent) : nullptr;
    if (bytes == nullptr) {
      return std::nullopt;
    }
    const size_t found = bytes_before_end(bytes, piece);
    walk.charge(found);
    size += found;
    extent.bytes -= found;
    if (found < piece) {
      return bytes[found] == 0 ? std::optional(size) : std::nullopt;
    }
  }
  return size;
}

// A cycle that does not come back to the first node is ended by its cost.
std::optional<uint64_t> rest_of_list(const abi::Step& step, uintptr_t node, uintptr_t first,
                                     Memory& memory) {
  uint64_t count = 0;
  for (Walk walk(step, memory); node != 0 && node != first; ++count) {
    const uint8_t* bytes = walk.can_go_on() ? walk.read(node, step.stride) : nullptr;
    if (bytes == nullptr) {
      return std::nullopt;
    }
    walk.charge(node_cost);
    node = load<uint64_t>(bytes + step.other_offset);
  }
  return count;
}

} // namespace tacit::runtime

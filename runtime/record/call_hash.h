// Hashes the plain rows of one call. A line can only ask whether two addresses are equal or null,
// so they count by the order in which they first come. Calls on other objects then hash alike.
#pragma once

#include "abi/wire.h"
#include "runtime/memory/tables.h"

#include <span>

namespace tacit::runtime {

/// For a call with too many addresses to number.
inline constexpr uint64_t unhashable = 0;

class CallHash {
public:
  static constexpr size_t word = sizeof(uint64_t);
  /// Apart from the hash, so that the rest can stay in registers.
  using Addresses = std::array<uint64_t, 96>;

  CallHash(uint64_t seed, Addresses& addresses) : addresses_(addresses) { add(seed); }

  [[gnu::always_inline]] void add_addresses(const uint8_t* first, size_t count) {
    for (size_t i = 0; i < count && count_ < addresses_.size(); ++i) {
      const uint64_t address = load<uint64_t>(first + i * word) & abi::address_mask;
      size_t number = 0;
      if (address != 0) {
        addresses_[count_] = address;
        while (addresses_[number++] != address) {
        }
        count_ = std::max(count_, number);
      }
      pattern_ = pattern_ * odd + number;
    }
  }

  /// A word past the bytes must be readable.
  [[gnu::always_inline]] void add_bytes(std::span<const uint8_t> bytes) {
    const uint8_t* at = bytes.data();
    size_t left = bytes.size();
    for (; left >= word; left -= word, at += word) {
      add(load<uint64_t>(at));
    }
    const uint64_t end_mark = uint64_t{1} << (8 * left);
    add((load<uint64_t>(at) & (end_mark - 1)) | end_mark);
  }

  [[gnu::always_inline]] void add(uint64_t value) { hash_ = mixed(hash_, value); }

  [[gnu::always_inline]] uint64_t finish() {
    add(pattern_);
    return count_ == addresses_.size() ? unhashable : hash_;
  }

private:
  static constexpr uint64_t odd = 0x9E37'79B9'7F4A'7C15;

  uint64_t hash_ = 0;
  uint64_t pattern_ = 0; ///< of the addresses' numbers
  size_t count_ = 0;
  Addresses& addresses_;
};

/// Goes through what follows a row's words, variable by variable.
inline void hash_tail(CallHash& hash, const uint8_t* in, std::span<const abi::Step> steps) {
  for (const abi::Step& step : steps) {
    if (!abi::gives_value(step.op)) {
      continue;
    }
    const auto presence = static_cast<abi::Presence>(*in++);
    const bool has_size = abi::reads_sequence(step.op) && presence != abi::Presence::missing;
    const uint64_t size = has_size ? base::take_varint(in) : 0;
    hash.add(size << 8U | static_cast<uint8_t>(presence));
    if (size == 0 || presence != abi::Presence::present) {
      continue;
    }
    if (step.slot != 0) {
      hash.add_addresses(in, size);
    } else {
      hash.add_bytes({in, size * step.width});
    }
    in += size * step.width;
  }
}

[[gnu::noinline]] inline uint64_t hash_call_with_lists(uint64_t seed, const abi::Function& function,
                                                       const abi::RowShape& shape,
                                                       const uint8_t* entry, const uint8_t* exit) {
  CallHash::Addresses addresses;
  CallHash hash(seed, addresses);
  for (const uint32_t probe : {abi::entry_probe, abi::exit_probe}) {
    const uint8_t* row = probe == abi::entry_probe ? entry : exit;
    const abi::RowShape::Row& form = probe == abi::entry_probe ? shape.entry : shape.exit;
    const uint8_t* tail = row + form.words * CallHash::word;
    hash.add_addresses(row, form.addresses);
    hash.add_bytes({row + form.addresses * CallHash::word, tail});
    hash_tail(hash, tail, abi::steps_of(&function, probe));
  }
  return hash.finish();
}

[[gnu::always_inline]] inline uint64_t hash_call(uint64_t seed, const abi::Function& function,
                                                 const abi::RowShape& shape,
                                                 std::span<const uint8_t> entry,
                                                 std::span<const uint8_t> exit) {
  if (shape.entry.has_address_lists || shape.exit.has_address_lists) [[unlikely]] {
    return hash_call_with_lists(seed, function, shape, entry.data(), exit.data());
  }
  CallHash::Addresses addresses;
  CallHash hash(seed, addresses);
  hash.add_addresses(entry.data(), shape.entry.addresses);
  hash.add_addresses(exit.data(), shape.exit.addresses);
  hash.add_bytes(entry.subspan(shape.entry.addresses * CallHash::word));
  hash.add_bytes(exit.subspan(shape.exit.addresses * CallHash::word));
  return hash.finish();
}

} // namespace tacit::runtime

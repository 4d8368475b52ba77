// Hashes what tells one call from another: see abi::CallKey.
#pragma once

#include "abi/repeats.h"
#include "abi/values.h"
#include "runtime/memory/tables.h"

#include <algorithm>
#include <span>

namespace tacit::runtime {

/// For a call with too many addresses to number.
inline constexpr uint64_t no_key = 0;

class KeyHash {
public:
  static constexpr size_t word = sizeof(uint64_t);
  /// Apart from the hash, so that the rest can stay in registers.
  using Addresses = std::array<uint64_t, 96>;

  KeyHash(uint64_t seed, Addresses& addresses) : hash_(seed), addresses_(addresses) {}

  [[gnu::always_inline]] void add(uint64_t value) { hash_ = mixed(hash_, value); }

  /// A line can only ask whether two addresses are equal or null, so they count by the order in
  /// which they first come. Calls on other objects then hash alike.
  [[gnu::always_inline]] void add_address(uint64_t pointer) {
    const uint64_t address = pointer & abi::address_mask;
    size_t number = 0;
    if (address != 0 && count_ < addresses_.size()) {
      addresses_[count_] = address;
      while (addresses_[number++] != address) {
      }
      count_ = std::max(count_, number);
    }
    add_digit(number);
  }

  [[gnu::always_inline]] void add_signs(const abi::CallKey& key, const uint64_t* words) {
    const abi::CallKey::Addend* next = key.addends.get().data();
    for (const abi::CallKey::Sum& sum : key.sums.get()) {
      __int128 total = sum.constant;
#pragma clang loop unroll(disable)
      for (const auto* end = next + sum.addends; next != end; ++next) {
        total += __int128{next->factor} * ((words[next->word] & next->mask) ^ next->flip);
      }
      add_digit(total < 0 ? 0 : total == 0 ? 1 : 2);
    }
  }

  /// Their number must be in the hash already, and a word past them must be readable.
  [[gnu::always_inline]] void add_bytes(const uint8_t* at, size_t bytes) {
    for (; bytes >= word; bytes -= word, at += word) {
      add(load<uint64_t>(at));
    }
    if (bytes > 0) {
      add(load<uint64_t>(at) << 8 * (word - bytes));
    }
  }

  [[gnu::always_inline]] void add_elements(std::span<const abi::CallKey::Sequence> sequences,
                                           const uint64_t* words, const uint8_t* at) {
    using Role = abi::CallKey::Sequence::Role;
    for (const abi::CallKey::Sequence& sequence : sequences) {
      const abi::Presence presence =
          reinterpret_cast<const abi::Presence*>(words)[sequence.presence];
      const size_t bytes =
          presence == abi::Presence::present ? words[sequence.word] * sequence.width : 0;
      if (sequence.role == Role::values) {
        add_bytes(at, bytes);
      }
      for (size_t i = 0; sequence.role == Role::addresses && i < bytes; i += word) {
        add_address(load<uint64_t>(at + i));
      }
      at += bytes;
    }
  }

  [[gnu::always_inline]] uint64_t finish() {
    add(digits_);
    return count_ == addresses_.size() ? no_key : hash_;
  }

private:
  /// Small numbers need less mixing.
  void add_digit(uint64_t digit) { digits_ = digits_ * 0x9E37'79B9'7F4A'7C15 + digit; }

  uint64_t hash_;
  uint64_t digits_ = 0;
  size_t count_ = 0;
  Addresses& addresses_;
};

/// Of a call that takes `bytes` with its exit. `seed` stands for all that its values do not say.
[[gnu::always_inline]] inline uint64_t
key_of(const abi::CallShape& shape, const abi::PlainCall& call, size_t bytes, uint64_t seed) {
  const auto* words = reinterpret_cast<const uint64_t*>(&call + 1);
  const uint8_t* elements = reinterpret_cast<const uint8_t*>(&call) + shape.fixed_bytes;
  KeyHash::Addresses addresses;
  KeyHash hash(seed, addresses);
  for (const uint16_t word : shape.key.values.get()) {
    hash.add(words[word]);
  }
  for (const uint16_t word : shape.key.addresses.get()) {
    hash.add_address(words[word]);
  }
  hash.add_signs(shape.key, words);
  if (shape.key.sequences.size == 0) {
    hash.add_bytes(elements, bytes - shape.fixed_bytes);
  } else {
    hash.add_elements(shape.key.sequences.get(), words, elements);
  }
  return hash.finish();
}

} // namespace tacit::runtime

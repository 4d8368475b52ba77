// The seeded source of random numbers for a search.
#pragma once

#include <cassert>
#include <random>
#include <ranges>

namespace tacit::api {

class Random {
public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  size_t below(size_t limit) {
    assert(limit > 0 && "there is nothing to choose from");
    return engine_() % limit;
  }
  bool percent(size_t chance) { return below(100) < chance; }
  /// A log-uniform number below the limit: each number of digits is about as likely as any other.
  size_t small(size_t limit) {
    return below(1 + (limit - 1) / (size_t{1} << below(std::bit_width(limit))));
  }

  /// The items must not be empty.
  template <std::ranges::random_access_range Items>
  const auto& pick(const Items& items) {
    return std::ranges::begin(items)[static_cast<ptrdiff_t>(below(std::ranges::size(items)))];
  }

private:
  std::mt19937_64 engine_;
};

} // namespace tacit::api

// What a consumer can tell the samples of one point apart by. It always sees which values are
// present, and the return site.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>

namespace tacit::trace {

/// Each number in here is a column.
struct Distinctions {
  /// Of integers, in which a sequence stands for its size.
  struct Sum {
    std::map<size_t, int32_t> factors;
    __int128 constant = 0;
    auto operator<=>(const Sum&) const = default;
  };

  std::set<Sum> signs;     ///< it sees whether each is below, at or above 0
  std::set<size_t> values; ///< of a sequence, only the size
  std::set<size_t> elements;
};

} // namespace tacit::trace

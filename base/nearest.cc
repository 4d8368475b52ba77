#include "base/nearest.h"

#include <algorithm>

#include <llvm/ADT/StringRef.h>

namespace tacit::base {

std::string nearest(std::string_view word, const std::set<std::string>& names) {
  // An edit distance takes time as the product of the sizes.
  constexpr size_t max_compared = 256;
  const llvm::StringRef start = word.substr(0, max_compared);
  std::pair<unsigned, std::string> best{UINT32_MAX, ""};
  for (const std::string& name : names) {
    best = std::min(
        best,
        {start.edit_distance_insensitive(llvm::StringRef(name).take_front(max_compared)), name});
  }
  return best.second;
}

} // namespace tacit::base

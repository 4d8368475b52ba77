#include "trace/record/sightings.h"

#include <algorithm>

namespace tacit::trace {

void Sightings::search(const std::shared_ptr<const ExcerptIndex>& index, std::string_view records) {
  index_ = index;
  for (const auto& [excerpt, offset, size] : index->matches_in(records)) {
    std::vector<bool>& seen = seen_[excerpt];
    seen.resize(std::max(seen.size(), offset + size));
    std::fill_n(seen.begin() + static_cast<ptrdiff_t>(offset), size, true);
  }
}

std::vector<Excerpt> Sightings::excerpts() const {
  std::vector<Excerpt> parts;
  for (const auto& [excerpt, seen] : seen_) {
    const Excerpt& whole = index_->excerpts()[excerpt];
    for (size_t at = 0; at < seen.size(); ++at) {
      if (seen[at] && (at == 0 || !seen[at - 1])) {
        parts.push_back({whole.source, ""});
      }
      if (seen[at]) {
        parts.back().text += whole.text[at];
      }
    }
  }
  if (index_ != nullptr && !index_->unseen_source().empty()) {
    parts.push_back({index_->unseen_source(), ""});
  }
  return parts;
}

} // namespace tacit::trace

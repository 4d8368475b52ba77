// Which parts of a process's outside text have gone into one run's records.
#pragma once

#include "trace/model/redaction.h"

#include <map>

namespace tacit::trace {

class Sightings {
public:
  /// `index` may have grown since the last call, but is always the same one.
  void search(const std::shared_ptr<const ExcerptIndex>& index, std::string_view records);
  [[nodiscard]] std::vector<Excerpt> excerpts() const;

private:
  std::shared_ptr<const ExcerptIndex> index_;
  std::map<size_t, std::vector<bool>> seen_; ///< by excerpt, for each of its bytes
};

} // namespace tacit::trace

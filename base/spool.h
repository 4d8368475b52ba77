// Bytes that may be too many for memory. Beyond a few, they go to a temporary file with no name.
#pragma once

#include "base/files.h"

namespace tacit::base {

class Spool {
public:
  void append(std::string_view bytes);
  [[nodiscard]] size_t size() const { return stored_ + latest_.size(); }
  /// No more than there are.
  [[nodiscard]] std::string read(size_t offset, size_t bytes) const;
  void copy_to(const Write& write) const;

private:
  Descriptor file_;
  size_t stored_ = 0;
  std::string latest_;
};

} // namespace tacit::base

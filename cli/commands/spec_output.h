// A spec that is about to be replaced, while people and other commands may be changing it too.
#pragma once

#include "base/files.h"
#include "inference/infer.h"

namespace tacit::cli {

class SpecOutput {
public:
  explicit SpecOutput(std::string path) : path_(std::move(path)) {}

  /// Empty if there is none yet. Throws for a file that is not a spec, so that is never replaced.
  [[nodiscard]] spec::Spec read() const;
  /// No other tacit changes it from then until it is written.
  spec::Spec lock_and_read();
  /// With its profile. Returns the text.
  std::string write(const inference::Inferred& inferred);
  /// Leaves its profile as it is.
  std::string write(const spec::Spec& spec);
  /// Whether it is a file, beside which others can be kept, and not a stream.
  [[nodiscard]] bool is_stored() const;

private:
  std::string path_;
  base::Descriptor lock_;
};

} // namespace tacit::cli

// A spec that is about to be replaced, while people and other commands may be changing it too.
#pragma once

#include "base/files.h"
#include "inference/infer.h"

namespace tacit::cli {

class SpecOutput {
public:
  explicit SpecOutput(std::string path) : path_(std::move(path)) {}

  /// Empty if the file does not exist yet. Throws for a file that is not a spec, so that it is
  /// never overwritten.
  [[nodiscard]] spec::Spec read() const;
  /// No other tacit process changes the spec from this call until `write`.
  spec::Spec lock_and_read();
  /// Writes the spec and its profile. Returns the spec's text.
  std::string write(const inference::Inferred& inferred);
  /// Writes the spec, and leaves its profile unchanged.
  std::string write(const spec::Spec& spec);
  /// Whether it is a regular file, beside which others can be kept, rather than a stream.
  [[nodiscard]] bool is_stored() const;

private:
  std::string path_;
  base::Descriptor lock_;
};

} // namespace tacit::cli

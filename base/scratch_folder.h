#pragma once

#include <filesystem>

namespace tacit::base {

/// A folder for temporary files, which is removed with all that is in it.
class ScratchFolder {
public:
  /// A new, private one under $TMPDIR.
  ScratchFolder();
  /// At a path that the caller has to itself. What a killed process left there is removed.
  explicit ScratchFolder(std::filesystem::path path);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

/// Removes what it can, even from folders that a build has made read-only.
void remove_tree(const std::filesystem::path& tree);

} // namespace tacit::base

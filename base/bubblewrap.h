#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tacit::base {

/// The options for bwrap that make the sandbox which base/confined.h describes.
struct BubblewrapPlan {
  std::vector<std::string> options;
  std::vector<std::filesystem::path> overlays;
  /// A folder on each file system that takes the program's writes. All overlays share one.
  std::vector<std::filesystem::path> layers;
};

BubblewrapPlan plan_bubblewrap(std::vector<std::string> private_folders,
                               const std::vector<std::string>& shared_folders);

} // namespace tacit::base

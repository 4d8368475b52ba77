#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tacit::base {

/// The options for bwrap that make the sandbox which base/confined.h describes.
struct BubblewrapPlan {
  std::vector<std::string> options;
  /// The folders at which a file system was mounted to take the program's writes.
  std::vector<std::filesystem::path> layers;
};

BubblewrapPlan plan_bubblewrap(std::vector<std::string> private_folders,
                               const std::vector<std::string>& shared_folders);

} // namespace tacit::base

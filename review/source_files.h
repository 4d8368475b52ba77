// Finds the sources that a spec names. No other file is ever shown.
#pragma once

#include "spec/file/spec.h"

#include <filesystem>

namespace tacit::review {

/// The files below `folders` that end with these names, in the names' order. An empty path stands
/// for one that was not found.
std::vector<std::filesystem::path> find_by_ending(std::span<const std::string> names,
                                                  std::span<const std::filesystem::path> folders);

class SourceFiles {
public:
  struct File {
    std::string name; ///< as the spec has it
    std::filesystem::path path;
    std::optional<std::string> text;
  };
  struct Location {
    size_t file;
    int line;
  };

  /// It takes the paths that the traces give, and looks for the others near the spec.
  SourceFiles(const spec::Spec& spec, const std::set<std::string>& traced_paths);

  [[nodiscard]] const std::vector<File>& files() const { return files_; }

  /// Finds the place from the traces if `point` is given, and otherwise by scanning the text.
  [[nodiscard]] std::optional<Location> locate(const spec::Place& place,
                                               const trace::Point* point) const;

private:
  void index_definitions(size_t file);

  std::vector<File> files_;
  std::multimap<std::string, Location, std::less<>> definitions_; ///< by their last name
};

} // namespace tacit::review

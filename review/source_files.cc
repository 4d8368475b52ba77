#include "review/source_files.h"

#include "base/files.h"
#include "base/text.h"
#include "review/definitions.h"

#include <algorithm>

namespace tacit::review {

using namespace base;
using namespace spec;
using namespace trace;

namespace fs = std::filesystem;

namespace {

constexpr uintmax_t max_source_bytes = uintmax_t{16} << 20U;

} // namespace

std::vector<fs::path> find_by_ending(std::span<const std::string> names,
                                     std::span<const fs::path> folders) {
  constexpr size_t max_entries = 200'000;
  std::multimap<std::string, size_t> wanted;
  for (size_t i = 0; i < names.size(); ++i) {
    wanted.emplace(fs::path(names[i]).filename(), i);
  }
  std::vector<fs::path> found(names.size());
  for (const fs::path& folder : names.empty() ? folders.first(0) : folders) {
    std::error_code error;
    size_t count = 0;
    for (fs::recursive_directory_iterator
             entry(folder, fs::directory_options::skip_permission_denied, error),
         end;
         !error && entry != end && ++count < max_entries; entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (name.starts_with('.') || entry->is_symlink()) {
        entry.disable_recursion_pending();
        continue;
      }
      for (auto [each, last] = wanted.equal_range(name); each != last; ++each) {
        // Of several, the nearest is more likely the source than a copy in a build folder.
        fs::path& best = found[each->second];
        const auto rank = [](const fs::path& path) {
          return std::pair(path.native().size(), path);
        };
        best = path_ends_with(entry->path().native(), names[each->second]) &&
                       (best.empty() || rank(entry->path()) < rank(best))
                   ? entry->path()
                   : best;
      }
    }
  }
  return found;
}

SourceFiles::SourceFiles(const Spec& spec, const std::set<std::string>& traced_paths) {
  std::vector<std::string> missing;
  for (const std::string& name : spec.provenance.sources) {
    const auto traced = std::ranges::find_if(traced_paths, [&](const std::string& path) {
      std::error_code ignored;
      return !name.empty() && path_ends_with(path, name) && fs::is_regular_file(path, ignored);
    });
    files_.push_back({name, traced != traced_paths.end() ? *traced : ""});
    if (files_.back().path.empty()) {
      missing.push_back(name);
    }
  }
  const std::vector<fs::path> found = find_by_ending(
      missing, std::array{fs::absolute(spec.path).parent_path(), fs::current_path()});
  auto next = found.begin();
  for (size_t i = 0; i < files_.size(); ++i) {
    File& file = files_[i];
    file.path = file.path.empty() ? *next++ : file.path;
    if (std::error_code error; fs::file_size(file.path, error) <= max_source_bytes && !error) {
      file.text = read_text_file(file.path);
      index_definitions(i);
    }
  }
}

void SourceFiles::index_definitions(size_t file) {
  for (Definition& each : definitions_in(*files_[file].text)) {
    definitions_.emplace(std::move(each.name), Location{file, each.line});
  }
}

std::optional<SourceFiles::Location> SourceFiles::locate(const Place& place,
                                                         const Point* point) const {
  const std::string name = last_name(function_name(place.owner));
  for (size_t i = 0; point != nullptr && is_in_function(place.kind) && i < files_.size(); ++i) {
    if (!path_ends_with(point->file, files_[i].name)) {
      continue;
    }
    // The source may have been edited since.
    std::optional<Location> nearest;
    for (auto [each, last] = definitions_.equal_range(name); each != last; ++each) {
      const auto distance = [&](const Location& to) { return std::abs(to.line - point->line); };
      nearest = each->second.file == i && (!nearest || distance(each->second) < distance(*nearest))
                    ? each->second
                    : nearest;
    }
    return nearest.value_or(Location{i, point->line});
  }
  for (auto [each, last] = definitions_.equal_range(name); each != last; ++each) {
    if (path_ends_with(files_[each->second.file].path.native(), place.file)) {
      return each->second;
    }
  }
  return std::nullopt;
}

} // namespace tacit::review

#include "review/source_files.h"

#include "base/files.h"
#include "base/text.h"

#include <algorithm>

namespace tacit::review {

using namespace base;
using namespace spec;
using namespace trace;

namespace fs = std::filesystem;

namespace {

constexpr uintmax_t max_source_bytes = uintmax_t{16} << 20U;

/// `put` of `ns::Ring<int>::put(int v)`.
std::string last_name(std::string_view owner) {
  std::string name;
  int depth = 0;
  for (const std::string& token : tokens_of(function_name(owner))) {
    depth += token == "<" ? 1 : token == ">" ? -1 : 0;
    name =
        depth == 0 && (std::isalpha(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_')
            ? token
            : name;
  }
  return name;
}

/// What a line of C or C++ seems to begin or end the definition of.
std::string defined_on(std::string_view line) {
  const std::vector<std::string> tokens = tokens_of(line.substr(0, line.find("//")));
  if (tokens.size() == 3 && tokens[0] == "}" && tokens[2] == ";") {
    return tokens[1];
  }
  if (tokens.size() < 2 || tokens.back() == ";" ||
      is_one_of(tokens[0], "if else for while switch return case # * /")) {
    return "";
  }
  const auto open = std::ranges::find(tokens, "(");
  if (open != tokens.end()) {
    const bool is_call = std::find(tokens.begin(), open, "=") != open ||
                         (open == tokens.begin() + 1 && line[0] == ' ');
    return open == tokens.begin() || is_call ? "" : *(open - 1);
  }
  const auto keyword = std::ranges::find_if(
      tokens, [](const std::string& each) { return is_one_of(each, "struct class"); });
  return tokens.end() - keyword > 1 ? *(keyword + 1) : "";
}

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
  int number = 0;
  for (const std::string_view line : split(*files_[file].text, '\n')) {
    ++number;
    if (std::string name = defined_on(line); !name.empty()) {
      definitions_.emplace(std::move(name), Location{file, number});
    }
  }
}

std::optional<SourceFiles::Location> SourceFiles::locate(const Place& place,
                                                         const Point* point) const {
  for (size_t i = 0; point != nullptr && is_in_function(place.kind) && i < files_.size(); ++i) {
    if (path_ends_with(point->file, files_[i].name)) {
      return Location{i, point->line};
    }
  }
  for (auto [each, last] = definitions_.equal_range(last_name(place.owner)); each != last; ++each) {
    if (path_ends_with(files_[each->second.file].path.native(), place.file)) {
      return each->second;
    }
  }
  return std::nullopt;
}

} // namespace tacit::review

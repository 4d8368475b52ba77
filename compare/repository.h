// The user's git repository, which is only ever read.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace tacit::compare {

class Repository {
public:
  /// The one that holds that folder.
  explicit Repository(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// The commit's id. Throws an Error that says how to fetch it.
  [[nodiscard]] std::string resolve(const std::string& revision) const;
  [[nodiscard]] bool leads_to_head(const std::string& commit) const;
  [[nodiscard]] bool ignores(const std::filesystem::path& path) const;
  /// The values of that key in the messages of the commits since.
  [[nodiscard]] std::vector<std::string> trailers_since(const std::string& commit,
                                                        std::string_view key) const;
  /// Of each file that differs from the commit, by its whole path: the lines that are new.
  [[nodiscard]] std::map<std::string, std::set<size_t>>
  lines_since(const std::string& commit) const;

  /// Each returns the submodules that it had to leave empty. `to` is absolute.
  std::vector<std::string> copy_commit(const std::string& commit,
                                       const std::filesystem::path& to) const;
  /// As `git add -A` would see it: with new files, and without those that are ignored.
  std::vector<std::string> copy_working_tree(const std::filesystem::path& to) const;

private:
  std::filesystem::path root_;
};

} // namespace tacit::compare

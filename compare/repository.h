// The user's git repository, which is only ever read.
#pragma once

#include "compare/git_command.h"

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace tacit::compare {

/// The commit to compare with, and what the user should know about the choice.
struct BaseCommit {
  std::string id;
  std::vector<std::string> notes;
};

class Repository {
public:
  /// Opens the repository that contains that folder. It also removes from this process's
  /// environment the variables by which git tells a hook where its repository is, so that no build
  /// inherits them.
  explicit Repository(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& root() const { return git_.folder(); }
  /// The commit's id. Throws an Error that says how to fetch it.
  [[nodiscard]] std::string resolve(const std::string& revision) const;
  /// Where the working tree's history left that commit's, if this clone shows it.
  [[nodiscard]] std::optional<std::string> merge_base(const std::string& commit) const;
  /// The merge base, or the revision itself if `exact`. Throws an Error if there is none.
  [[nodiscard]] BaseCommit find_base(const std::string& revision, bool exact) const;
  [[nodiscard]] bool ignores(const std::filesystem::path& path) const;
  /// The values of that key in the messages of the commits since.
  [[nodiscard]] std::vector<std::string> trailers_since(const std::string& commit,
                                                        std::string_view key) const;
  /// The new lines of each file that differs from the commit, by its absolute path. It follows
  /// renames, and includes untracked files.
  [[nodiscard]] std::map<std::string, std::set<size_t>>
  lines_since(const std::string& commit,
              const std::function<bool(const std::string& path)>& is_wanted = {}) const;

  /// Each copy is a repository of its own, for builds that call git. Both functions return the
  /// submodules that they had to leave empty. `to` is absolute.
  std::vector<std::string> copy_commit(const std::string& commit,
                                       const std::filesystem::path& to) const;
  /// Copies what `git add -A` would see: new files, but not ignored ones. To git, the copy is a
  /// clean checkout of `base`, so a version string that the build derives is the base's.
  std::vector<std::string> copy_working_tree(const std::filesystem::path& to,
                                             const std::string& base = "HEAD") const;
  /// Changes whenever a copy of that commit would: with the tags, or what is checked out.
  [[nodiscard]] std::string fingerprint_of_copy(const std::string& commit) const;

private:
  /// HEAD, and what is being merged into it.
  [[nodiscard]] std::vector<std::string> heads() const;
  [[nodiscard]] std::vector<std::string> log_since(const std::string& commit,
                                                   const std::string& format) const;
  /// The commit's parents, even where a shallow clone lacks them.
  [[nodiscard]] std::vector<std::string> recorded_parents(const std::string& commit) const;
  [[nodiscard]] bool is_shallow() const;
  [[nodiscard]] bool is_sparse() const;
  [[nodiscard]] bool lacks_commits_since(const std::string& commit) const;

  Git git_;
};

} // namespace tacit::compare

// Finds the repository, and reads its history. repository_copy.cc makes the copies.
#include "compare/repository.h"

#include "base/confined.h"
#include "base/error.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "compare/trailers.h"

#include <algorithm>
#include <cstdlib>

namespace tacit::compare {

using namespace base;

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::string_view how_to_deepen =
    "run 'git fetch --unshallow', or give actions/checkout 'fetch-depth: 0'";

/// Returns them as NAME=VALUE. Settings made with `git -c` stay, as they do for a submodule.
Words take_repository_variables(const Git& git) {
  Words taken;
  for (const std::string& name : git.list({"rev-parse", "--local-env-vars"}, '\n')) {
    const char* value = std::getenv(name.c_str());
    if (value != nullptr && !name.starts_with("GIT_CONFIG_")) {
      taken.push_back(name + "=" + value);
      unsetenv(name.c_str());
    }
  }
  return taken;
}

Git open_repository(const fs::path& folder) {
  const Words ask_for_root{"rev-parse", "--show-toplevel"};
  const Words ask_for_git_folder{"rev-parse", "--absolute-git-dir"};
  const Git plain(folder);
  const Git told(folder, take_repository_variables(plain));
  std::optional<std::string> root = told.line(ask_for_root);
  const std::optional<std::string> git_folder = told.line(ask_for_git_folder);
  if (!root || !git_folder) {
    throw Error("{}: compare needs a git working tree, as does --since, and git says: {}; without "
                "one, use 'tacit run' and 'tacit diff'",
                folder.string(), told.ask(ask_for_root).errors);
  }
  // Under $GIT_DIR, git takes whichever folder a hook has changed to for the root.
  if (plain.line(ask_for_git_folder) == git_folder) {
    root = plain.line(ask_for_root).value_or(*root);
  }
  return told.with("GIT_DIR", *git_folder)
      .with("GIT_INDEX_FILE", told.path_of("index"))
      .working_in(*root);
}

/// The same working tree, with an index in `scratch` that also lists those untracked files.
Git intending_to_add(const Git& git, const Words& paths, const fs::path& scratch) {
  const fs::path index = scratch / "index";
  if (const fs::path original = git.path_of("index"); fs::exists(original)) {
    fs::copy_file(original, index);
    // git tells by the index's time which files may have changed as it was written.
    fs::last_write_time(index, fs::last_write_time(original));
  }
  fs::create_directories(scratch / "objects/info");
  replace_file(scratch / "objects/info/alternates", git.path_of("objects").string() + "\n");
  replace_file(scratch / "paths", join(paths, std::string(1, '\0')));
  Git own = git.with("GIT_INDEX_FILE", index).with("GIT_LITERAL_PATHSPECS", "1");
  if (!paths.empty()) {
    own.with("GIT_OBJECT_DIRECTORY", scratch / "objects")
        .run({"add", "--intent-to-add", "--sparse", "--pathspec-file-nul",
              "--pathspec-from-file=" + (scratch / "paths").string()});
  }
  return own;
}

std::set<size_t> added_lines(std::string_view patch) {
  std::set<size_t> lines;
  for (const std::string_view line : split(patch, '\n')) {
    if (line.starts_with("@@ ")) { // @@ -12,2 +14,3 @@
      char* end = nullptr;
      const size_t first = std::strtoul(&line[line.find('+') + 1], &end, 10);
      const size_t count = *end == ',' ? std::strtoul(end + 1, nullptr, 10) : 1;
      for (size_t i = 0; i < count; ++i) {
        lines.insert(first + i);
      }
    }
  }
  return lines;
}

} // namespace

Repository::Repository(const fs::path& folder) : git_(open_repository(folder)) {}

bool Repository::is_shallow() const {
  return git_.line({"rev-parse", "--is-shallow-repository"}) == "true";
}

bool Repository::is_sparse() const {
  return git_.line({"config", "--type=bool", "core.sparseCheckout"}) == "true";
}

Words Repository::heads() const {
  Words heads;
  for (const char* name : {"HEAD", "MERGE_HEAD"}) {
    if (const std::optional<std::string> commit = git_.find_commit(name)) {
      heads.push_back(*commit);
    }
  }
  return heads;
}

Words Repository::log_since(const std::string& commit, const std::string& format) const {
  Words words = heads();
  words.insert(words.begin(), {"rev-list", "--no-commit-header", "--encoding=UTF-8",
                               "--format=" + format + "%x00", "^" + commit});
  words.emplace_back("--");
  return git_.list(words);
}

bool Repository::lacks_commits_since(const std::string& commit) const {
  if (!is_shallow()) {
    return false;
  }
  const std::string ends = read_file(git_.path_of("shallow"));
  return std::ranges::any_of(log_since(commit, "%H"), [&](const std::string& each) {
    const std::string id(trim(each));
    if (id.empty() || ends.find(id) == std::string::npos) {
      return false;
    }
    return recorded_parents(id) != Words{commit};
  });
}

Words Repository::recorded_parents(const std::string& commit) const {
  constexpr std::string_view field = "parent ";
  const std::string object = git_.run({"cat-file", "commit", commit});
  Words parents;
  for (const std::string_view line :
       split(std::string_view(object).substr(0, object.find("\n\n")), '\n')) {
    if (line.starts_with(field)) {
      parents.emplace_back(line.substr(field.size()));
    }
  }
  return parents;
}

std::string Repository::resolve(const std::string& revision) const {
  if (const std::optional<std::string> commit = git_.find_commit(revision)) {
    return *commit;
  }
  if (git_.find_commit("origin/" + revision)) {
    throw Error("there is no revision {}; did you mean {}?", quote(revision),
                quote("origin/" + revision));
  }
  if (is_shallow()) {
    throw Error("there is no revision {} in this shallow clone; {}", quote(revision),
                how_to_deepen);
  }
  throw Error(
      "there is no revision {}; name a branch, a tag or a commit, and fetch it first if need be",
      quote(revision));
}

std::optional<std::string> Repository::merge_base(const std::string& commit) const {
  Words words = heads();
  // This needs no history, so it serves for the one merge commit that CI checks out.
  if (!words.empty() && std::ranges::count(recorded_parents(words[0]), commit) > 0) {
    return commit;
  }
  words.insert(words.begin(), {"merge-base", commit});
  return git_.line(words);
}

BaseCommit Repository::find_base(const std::string& revision, bool exact) const {
  const std::string named = resolve(revision);
  const std::optional<std::string> common = merge_base(named);
  if (!exact && !common) {
    throw Error("{} and HEAD have no commit in common{}; --exact compares with {} itself",
                quote(revision),
                is_shallow() ? fmt::format(" in this shallow clone; {}", how_to_deepen) : "",
                quote(revision));
  }
  BaseCommit base{exact ? named : common.value_or(named)};
  if (common && *common != named) {
    base.notes.push_back(fmt::format(
        "{} has commits that HEAD lacks, {}", printable(revision),
        exact ? "which count as changes; without --exact, they are left out"
              : "so the base is their merge base; --exact compares with the revision itself"));
  }
  if (lacks_commits_since(base.id)) {
    base.notes.push_back(
        fmt::format("this shallow clone may lack commits since the base, and their trailers; {}",
                    how_to_deepen));
  }
  if (is_sparse()) {
    base.notes.emplace_back("this checkout is sparse, so both versions lack what it leaves out");
  }
  return base;
}

bool Repository::ignores(const fs::path& path) const {
  return *path.begin() == ".git" || git_.ask({"check-ignore", "--quiet", "--", path}).succeeded;
}

Words Repository::trailers_since(const std::string& commit, std::string_view key) const {
  return find_trailers(join(log_since(commit, "%B"), "\n\n"), key,
                       ":" + git_.line({"config", "trailer.separators"}).value_or(""));
}

std::map<std::string, std::set<size_t>>
Repository::lines_since(const std::string& commit,
                        const std::function<bool(const std::string&)>& is_wanted) const {
  const auto is_left_out = [&](const std::string& path) {
    return path.ends_with('/') || (is_wanted && !is_wanted(root() / path));
  };
  Words untracked = git_.list({"ls-files", "-z", "--others", "--exclude-standard"});
  std::erase_if(untracked, is_left_out);
  const ScratchFolder scratch;
  const Git git = intending_to_add(git_, untracked, scratch.path());
  const Words fields = git.list(
      {"diff-index", "-z", "--name-status", "--find-renames", "--diff-filter=d", commit, "--"});
  std::map<std::string, std::set<size_t>> lines;
  // A status, and a path. That of a rename is followed by the old path and the new.
  for (size_t at = 0; at < fields.size();) {
    const std::string& old_path = fields.at(at + 1);
    at += fields[at].starts_with('R') ? 3 : 2;
    if (const std::string& path = fields.at(at - 1); !is_left_out(path)) {
      lines[root() / path] = added_lines(
          git.run({"diff-index", "-U0", "--text", "--find-renames", commit, "--", old_path, path}));
    }
  }
  return lines;
}

} // namespace tacit::compare

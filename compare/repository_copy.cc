// Copies a commit, or the working tree, to where it can be built.
//
// Builds ask git for a version, a date or a list of files, so each copy is a repository. It reads
// the user's objects as alternates, which git never changes, and has no remote: what a build does
// with git stays in the copy. In both copies HEAD names the base and the tree is clean, or every
// program that prints its `git describe` would seem to have changed. A replacement object gives
// that commit the copy's own files.
#include "base/confined.h"
#include "base/error.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "compare/repository.h"

#include <algorithm>

namespace tacit::compare {

using namespace base;

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Both versions are given the working tree's, which must not make the base look edited.
constexpr const char* shared_settings = "tacit.conf";

void borrow_history(const Git& source, const Git& copy, const std::string& commit) {
  const fs::path own = copy.folder() / ".git";
  copy.with("GIT_DEFAULT_REF_FORMAT", "files")
      .run({"init", "--quiet", "--template=",
            "--object-format=" +
                source.line({"rev-parse", "--show-object-format"}).value_or("sha1")});
  fs::create_directories(own / "objects/info");
  replace_file(own / "objects/info/alternates", source.path_of("objects").string() + "\n");
  replace_file(own / "packed-refs", source.run({"for-each-ref", "--format=%(objectname) %(refname)",
                                                "refs/heads", "refs/remotes", "refs/tags"}));
  replace_file(own / "HEAD", commit + "\n");
  if (const fs::path shallow = source.path_of("shallow"); fs::exists(shallow)) {
    fs::copy_file(shallow, own / "shallow");
  }
}

/// Returns the id of their tree.
std::string stage_all_files(const Git& copy) {
  const fs::path info = copy.folder() / ".git/info";
  fs::create_directories(info);
  replace_file(info / "attributes", "* -filter -text -ident -working-tree-encoding\n");
  replace_file(info / "exclude", fmt::format("/{}\n", shared_settings));
  copy.run({"add", "--all", "--force"});
  (void)copy.ask({"update-index", "--assume-unchanged", shared_settings}); // if there is one
  return std::string(trim(copy.run({"write-tree"})));
}

/// Makes the files in `to` a clean checkout of that commit, whatever they hold.
void make_repository(const Git& source, const std::string& commit, const fs::path& to) {
  const Git copy(to);
  borrow_history(source, copy, commit);
  const std::string original = source.run({"cat-file", "commit", commit});
  const std::string replacement =
      "tree " + stage_all_files(copy) + original.substr(original.find('\n'));
  if (replacement != original) {
    const fs::path file = to / ".git/replacement";
    replace_file(file, replacement);
    const std::string id = copy.run({"hash-object", "-w", "--literally", "-t", "commit", file});
    copy.run({"update-ref", "refs/replace/" + commit, std::string(trim(id))});
  }
}

struct Submodule {
  std::string path;
  std::string commit;
};

std::vector<Submodule> submodules_of(const Git& git, const std::string& commit) {
  constexpr std::string_view link = "160000 commit ";
  std::vector<Submodule> submodules;
  for (const std::string& entry : git.list({"ls-tree", "-r", "-z", commit})) {
    if (const size_t tab = entry.find('\t'); entry.starts_with(link)) {
      submodules.push_back({entry.substr(tab + 1), entry.substr(link.size(), tab - link.size())});
    }
  }
  return submodules;
}

/// By their names, which outlast a move. `source` is the option that names a .gitmodules.
std::map<std::string, std::string> paths_of_submodules(const Git& git, const std::string& source) {
  constexpr std::string_view before = "submodule.";
  constexpr std::string_view after = ".path\n";
  const std::string settings =
      git.ask({"config", "-z", source, "--get-regexp", R"(^submodule\..*\.path$)"}).output;
  std::map<std::string, std::string> paths;
  for (const std::string_view setting : split(settings, '\0')) {
    if (const size_t end = setting.find(after); end != std::string_view::npos) {
      paths.emplace(setting.substr(before.size(), end - before.size()),
                    setting.substr(end + after.size()));
    }
  }
  return paths;
}

bool is_empty_folder(const fs::path& path) {
  return fs::is_directory(path) && fs::is_empty(path);
}

/// Where the objects of the submodule that was at `path` in that commit may be now. Nowhere, if the
/// working tree leaves it empty: the two versions must be built alike.
std::vector<Git> homes_of_submodule(const Git& git, const std::string& commit,
                                    const std::string& path) {
  const auto now = paths_of_submodules(git, "--file=.gitmodules");
  std::vector<fs::path> trees{git.folder() / path};
  std::vector<Git> homes;
  for (const auto& [name, then] : paths_of_submodules(git, "--blob=" + commit + ":.gitmodules")) {
    if (then != path) {
      continue;
    }
    if (now.contains(name)) {
      trees.insert(trees.begin(), git.folder() / now.at(name));
    }
    if (const fs::path kept = git.path_of("modules") / name; fs::exists(kept / "HEAD")) {
      homes.push_back(Git(kept).with("GIT_DIR", kept).working_in(kept));
    }
  }
  if (is_empty_folder(trees[0])) {
    return {};
  }
  for (const fs::path& tree : trees) {
    if (fs::exists(tree / ".git")) {
      homes.insert(homes.begin(), Git(tree).with("GIT_DIR", tree / ".git").working_in(tree));
    }
  }
  return homes;
}

void add_within(const fs::path& folder, const Words& paths, Words& all) {
  for (const std::string& path : paths) {
    all.push_back(folder / path);
  }
}

Words check_out_commit(const Git& git, const std::string& commit, const fs::path& to) {
  fs::create_directories(to);
  // As any checkout does, this follows the commit's own attributes, and the sparse patterns.
  const ScratchFolder scratch;
  git.with("GIT_INDEX_FILE", scratch.path() / "index")
      .working_in(to)
      .run({"read-tree", "--reset", "-u", "--no-recurse-submodules", commit});
  Words empty;
  for (const Submodule& submodule : submodules_of(git, commit)) {
    if (!fs::exists(to / submodule.path)) {
      continue; // outside a sparse checkout
    }
    const std::vector<Git> homes = homes_of_submodule(git, commit, submodule.path);
    const auto home = std::ranges::find_if(
        homes, [&](const Git& each) { return each.find_commit(submodule.commit).has_value(); });
    if (homes.empty()) {
      empty.push_back(submodule.path);
    } else if (home != homes.end()) {
      add_within(submodule.path, check_out_commit(*home, submodule.commit, to / submodule.path),
                 empty);
    } else {
      throw Error("{}: the base needs commit {} of this submodule; run 'git fetch origin {}' in {}",
                  printable(submodule.path), submodule.commit.substr(0, 10), submodule.commit,
                  printable(display_path(homes[0].folder())));
    }
  }
  make_repository(git, commit, to);
  return empty;
}

Words copy_files(const Git& git, const std::string& revision, const fs::path& to) {
  Words empty;
  fs::create_directories(to);
  for (const std::string& path : git.list(
           {"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"})) {
    const fs::path from = git.folder() / path;
    const fs::file_status status = fs::symlink_status(from);
    if (!fs::exists(status)) {
      continue;
    }
    fs::create_directories((to / path).parent_path());
    if (!fs::is_directory(status)) {
      fs::copy(from, to / path, fs::copy_options::copy_symlinks);
    } else if (fs::exists(from / ".git")) {
      add_within(path, copy_files(Git(from), "HEAD", to / path), empty);
    } else if (fs::is_empty(from)) {
      fs::create_directory(to / path);
      empty.push_back(path);
    }
  }
  if (const std::optional<std::string> commit = git.find_commit(revision)) {
    make_repository(git, *commit, to);
  }
  return empty;
}

} // namespace

Words Repository::copy_commit(const std::string& commit, const fs::path& to) const {
  return check_out_commit(git_, resolve(commit), to);
}

Words Repository::copy_working_tree(const fs::path& to, const std::string& base) const {
  return copy_files(git_, base, to);
}

std::string Repository::fingerprint_of_copy(const std::string& commit) const {
  std::string facts = git_.run({"for-each-ref", "--merged", commit, "refs/tags"});
  if (is_shallow()) {
    facts += git_.run({"rev-list", "--count", commit, "--"});
  }
  if (is_sparse()) {
    facts += git_.ask({"sparse-checkout", "list"}).output;
  }
  for (const Submodule& submodule : submodules_of(git_, commit)) {
    facts += homes_of_submodule(git_, commit, submodule.path).empty() ? submodule.path : "";
  }
  return fmt::format("{:016x}", hash_text(facts));
}

} // namespace tacit::compare

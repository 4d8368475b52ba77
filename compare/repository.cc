// It runs git itself, since only that knows partial clones, filters and every newer format.
#include "compare/repository.h"

#include "base/child.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

#include <sys/mman.h>
#include <unistd.h>

namespace tacit::compare {

using namespace base;

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct Answer {
  bool succeeded;
  std::string output;
  std::string errors;
};

Answer ask_git(const fs::path& folder, Words words, Words environment = {}) {
  words.insert(words.begin(),
               {"git", "-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null"});
  environment.insert(environment.begin(),
                     {fmt::format("TACIT_GIT={}", getpid()), "GIT_OPTIONAL_LOCKS=0"});
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  const ExitStatus status =
      Child(words, environment, {.folder = folder, .output = output.get(), .errors = errors.get()})
          .wait();
  const auto text_of = [](const Descriptor& file) {
    std::string text(static_cast<size_t>(lseek(file.get(), 0, SEEK_END)), '\0');
    lseek(file.get(), 0, SEEK_SET);
    read_bytes(file, "git", text.data(), text.size());
    return text;
  };
  return {status.succeeded(), text_of(output), printable(trim(text_of(errors)))};
}

std::string git(const fs::path& folder, const Words& words, const Words& environment = {}) {
  Answer answer = ask_git(folder, words, environment);
  if (!answer.succeeded) {
    throw Error("{}: git {} failed: {}", folder.string(), words[0], answer.errors);
  }
  return std::move(answer.output);
}

void add_within(const fs::path& folder, const Words& paths, Words& all) {
  for (const std::string& path : paths) {
    all.push_back(folder / path);
  }
}

} // namespace

Repository::Repository(const fs::path& folder) {
  const Answer answer = ask_git(folder, {"rev-parse", "--show-toplevel"});
  if (!answer.succeeded) {
    throw Error("{}: compare needs a git working tree, and git says: {}; without one, use 'tacit "
                "run' and 'tacit diff'",
                folder.string(), answer.errors);
  }
  root_ = answer.output.substr(0, answer.output.size() - 1);
}

std::string Repository::resolve(const std::string& revision) const {
  const auto find = [&](const std::string& name) {
    const Answer found = ask_git(
        root_, {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
    return found.succeeded ? std::string(trim(found.output)) : "";
  };
  if (std::string commit = find(revision); !commit.empty()) {
    return commit;
  }
  if (!find("origin/" + revision).empty()) {
    throw Error("there is no revision {}; did you mean {}?", quote(revision),
                quote("origin/" + revision));
  }
  if (trim(git(root_, {"rev-parse", "--is-shallow-repository"})) == "true") {
    throw Error("there is no revision {} in this shallow clone; run 'git fetch --unshallow', or "
                "give actions/checkout 'fetch-depth: 0'",
                quote(revision));
  }
  throw Error(
      "there is no revision {}; name a branch, a tag or a commit, and fetch it first if need be",
      quote(revision));
}

bool Repository::leads_to_head(const std::string& commit) const {
  return ask_git(root_, {"merge-base", "--is-ancestor", commit, "HEAD"}).succeeded;
}

bool Repository::ignores(const fs::path& path) const {
  return *path.begin() == ".git" ||
         ask_git(root_, {"check-ignore", "--quiet", "--", path}).succeeded;
}

Words Repository::trailers_since(const std::string& commit, std::string_view key) const {
  Words values;
  const std::string messages =
      ask_git(root_, {"log", "--format=%B", commit + "..HEAD", "--"}).output;
  for (const std::string_view line : split(messages, '\n')) {
    if (line.size() > key.size() && line[key.size()] == ':' &&
        strncasecmp(line.data(), key.data(), key.size()) == 0) {
      values.emplace_back(trim(line.substr(key.size() + 1)));
    }
  }
  return values;
}

std::map<std::string, std::set<size_t>> Repository::lines_since(const std::string& commit) const {
  std::map<std::string, std::set<size_t>> lines;
  const std::string paths =
      git(root_, {"diff-index", "-z", "--name-only", "--diff-filter=d", commit, "--"});
  for (const std::string_view path : split(paths, '\0')) {
    const std::string patch = path.empty() ? ""
                                           : git(root_, {"--literal-pathspecs", "diff-index", "-U0",
                                                         commit, "--", std::string(path)});
    for (const std::string_view line : split(patch, '\n')) {
      if (line.starts_with("@@ ")) { // @@ -12,2 +14,3 @@
        char* end = nullptr;
        const size_t first = std::strtoul(&line[line.find('+') + 1], &end, 10);
        const size_t count = *end == ',' ? std::strtoul(end + 1, nullptr, 10) : 1;
        for (size_t i = 0; i < count; ++i) {
          lines[root_ / path].insert(first + i);
        }
      }
    }
  }
  return lines;
}

Words Repository::copy_commit(const std::string& commit, const fs::path& to) const {
  fs::create_directories(to);
  const fs::path index = to / ".tacit-index";
  const Words own_index{"GIT_INDEX_FILE=" + index.string()};
  git(root_, {"read-tree", commit}, own_index);
  git(root_, {"checkout-index", "--all", "--prefix=" + to.string() + "/"}, own_index);
  fs::remove(index);
  Words empty;
  constexpr std::string_view link = "160000 commit ";
  const std::string entries = git(root_, {"ls-tree", "-r", "-z", commit});
  for (const std::string_view entry : split(entries, '\0')) {
    if (!entry.starts_with(link)) {
      continue;
    }
    const std::string path(entry.substr(entry.find('\t') + 1));
    const std::string id(entry.substr(link.size(), entry.find('\t') - link.size()));
    if (!fs::exists(root_ / path / ".git")) {
      empty.push_back(path);
    } else if (ask_git(root_ / path, {"cat-file", "-e", id}).succeeded) {
      add_within(path, Repository(root_ / path).copy_commit(id, to / path), empty);
    } else {
      throw Error("{}: the base needs commit {} of this submodule; run 'git fetch origin {}' in it",
                  printable(path), id.substr(0, 10), id);
    }
  }
  return empty;
}

Words Repository::copy_working_tree(const fs::path& to) const {
  Words empty;
  fs::create_directories(to);
  const std::string paths =
      git(root_, {"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"});
  for (const std::string_view path : split(paths, '\0')) {
    const fs::file_status status = fs::symlink_status(root_ / path);
    if (path.empty() || !fs::exists(status)) {
      continue;
    }
    fs::create_directories((to / path).parent_path());
    if (!fs::is_directory(status)) {
      fs::copy(root_ / path, to / path, fs::copy_options::copy_symlinks);
    } else if (fs::exists(root_ / path / ".git")) {
      add_within(path, Repository(root_ / path).copy_working_tree(to / path), empty);
    } else if (fs::is_empty(root_ / path)) {
      empty.emplace_back(path);
    }
  }
  return empty;
}

} // namespace tacit::compare

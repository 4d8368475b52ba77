#include "inference/evidence/builds.h"

#include <algorithm>
#include <filesystem>

namespace tacit::inference {

using namespace trace;

namespace {

namespace fs = std::filesystem;

/// What goes by each name: the paths of a file's name, or the signatures of a function's.
using Namesakes = std::map<std::string, std::set<std::string>>;

struct Names {
  Namesakes files;
  Namesakes functions;
};

Names names_in(const Builds::Build& build) {
  Names names;
  for (const auto& [file, signature] : build) {
    names.files[fs::path(file).filename()].insert(file);
    if (!signature.empty()) {
      names.functions[std::string(function_name(signature))].insert(signature);
    }
  }
  return names;
}

bool are_of_one_program(const Names& a, const Names& b) {
  const auto shared = static_cast<size_t>(std::ranges::count_if(
      a.functions, [&](const auto& each) { return b.functions.contains(each.first); }));
  return 2 * shared > std::max(a.functions.size(), b.functions.size());
}

/// Calls `visit` with each name of each build, and with what goes by it there and in the program's
/// first build.
template <typename Visit>
void compare_builds(const Builds::Programs& programs, Namesakes Names::* part, Visit visit) {
  for (const auto& [program, builds] : programs) {
    if (builds.size() == 1) {
      continue;
    }
    std::vector<Names> firsts;
    for (const auto& [id, build] : builds) {
      Names names = names_in(build);
      const auto first = std::ranges::find_if(
          firsts, [&](const Names& each) { return are_of_one_program(each, names); });
      if (first == firsts.end()) {
        firsts.push_back(std::move(names));
        continue;
      }
      for (const auto& [name, now] : names.*part) {
        visit(name, now, ((*first).*part).try_emplace(name, now).first->second);
      }
    }
  }
}

} // namespace

void Builds::add(const Run& run) {
  if (run.command.empty() || run.catalogue.empty()) {
    return;
  }
  Build& build = programs_[fs::path(run.command[0]).filename()][run.build];
  for (const Listed& listed : run.catalogue) {
    if (!listed.signature.empty() || listed.is(Listing::type_file)) {
      build.emplace(listed.file, listed.signature);
    }
  }
}

std::map<std::string, std::string> Builds::moved_files() const {
  std::map<std::string, std::string> moved;
  compare_builds(programs_, &Names::files,
                 [&](const std::string& /*name*/, const auto& now, const auto& first) {
                   // Files of one name sort alike in two copies of a tree.
                   if (now.size() == first.size() &&
                       std::ranges::find_first_of(first, now) == first.end()) {
                     std::ranges::transform(
                         now, first, std::inserter(moved, moved.end()),
                         [](const auto& from, const auto& to) { return std::pair(from, to); });
                   }
                 });
  return moved;
}

std::map<std::string, std::set<std::string>> Builds::changed_signatures() const {
  Namesakes changed;
  compare_builds(programs_, &Names::functions,
                 [&](const std::string& name, const auto& now, const auto& first) {
                   if (now != first) {
                     std::ranges::set_symmetric_difference(
                         now, first, std::inserter(changed[name], changed[name].end()));
                   }
                 });
  return changed;
}

} // namespace tacit::inference

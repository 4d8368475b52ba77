#include "inference/builds.h"

#include <algorithm>
#include <filesystem>

namespace tacit {

namespace fs = std::filesystem;

void Builds::add(const Run& run) {
  if (run.command.empty() || run.catalogue.empty()) {
    return;
  }
  Build& build = programs_[fs::path(run.command[0]).filename()][run.build];
  for (const Listed& listed : run.catalogue) {
    build.files[fs::path(listed.file).filename()].insert(listed.file);
    if (!listed.signature.empty()) {
      build.functions[std::string(function_name(listed.signature))].insert(listed.signature);
    }
  }
}

std::map<std::string, std::string> Builds::moved_files() const {
  std::map<std::string, std::string> moved;
  for (const auto& [program, builds] : programs_) {
    std::map<std::string, const std::set<std::string>*> first;
    for (const auto& [id, build] : builds) {
      for (const auto& [name, paths] : build.files) {
        // Files of one name sort alike in two copies of a tree.
        const std::set<std::string>& known = *first.try_emplace(name, &paths).first->second;
        if (known.size() == paths.size() &&
            std::ranges::find_first_of(known, paths) == known.end()) {
          std::ranges::transform(
              paths, known, std::inserter(moved, moved.end()),
              [](const auto& from, const auto& to) { return std::pair(from, to); });
        }
      }
    }
  }
  return moved;
}

std::map<std::string, std::set<std::string>> Builds::changed_signatures() const {
  Namesakes changed;
  for (const auto& [program, builds] : programs_) {
    Namesakes first;
    for (const auto& [id, build] : builds) {
      for (const auto& [name, signatures] : build.functions) {
        const std::set<std::string>& known = first.try_emplace(name, signatures).first->second;
        if (known != signatures) {
          std::ranges::set_symmetric_difference(known, signatures,
                                                std::inserter(changed[name], changed[name].end()));
        }
      }
    }
  }
  return changed;
}

} // namespace tacit

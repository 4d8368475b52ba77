#include "mutate/mutant_coverage.h"

#include "abi/mutants.h"
#include "base/byte_reader.h"
#include "base/text.h"

#include <algorithm>
#include <fmt/core.h>
#include <map>

namespace tacit::mutate {

using namespace base;

namespace {

namespace fs = std::filesystem;

void read_object(const fs::path& path, std::map<uint64_t, Mutant>& mutants) {
  const std::string bytes = read_file(path);
  ByteReader in(bytes);
  ByteReader ids(in.bytes(in.fixed<uint64_t>() * sizeof(uint64_t)));
  const std::string_view signature = abi::mutants_signature;
  if (!in.rest().starts_with(signature)) {
    throw Error("the command ran code that another version of tacit-cc built; rebuild it");
  }
  in.bytes(signature.size());
  // See abi::Mutants for why the length comes first. The rest makes the choice deterministic.
  const auto rank = [](const Mutant& each) {
    return std::tuple(each.replacement.size(), each.function, each.file, each.change);
  };
  const auto text = [&] { return std::string(in.sized()); };
  while (!ids.rest().empty()) {
    Mutant mutant{ids.fixed<uint64_t>(),     text(), text(), text(), text(), text(), text(),
                  {in.varint(), in.varint()}};
    mutant.file = fs::absolute(mutant.file).lexically_normal(); // as after -ffile-prefix-map
    if (Mutant& known = mutants[mutant.id]; rank(known) < rank(mutant)) {
      known = std::move(mutant);
    }
  }
}

/// The files that a process had mapped as code.
void read_programs(const fs::path& maps, std::set<std::string>& programs) {
  const std::string text = fs::exists(maps) ? read_file(maps) : "";
  for (const std::string_view line : split(text, '\n')) {
    const size_t path = line.find('/');
    if (path != std::string_view::npos && line.find(" r-x") < path) {
      programs.emplace(line.substr(path));
    }
  }
}

std::vector<std::string> words_in(const fs::path& path) {
  const std::string bytes = read_file(path);
  const std::vector<std::string_view> words = split(bytes, '\0');
  return {words.begin(), words.end() - 1};
}

Test read_test(const fs::path& folder) {
  Test test{{fs::read_symlink(folder / "exe"), words_in(folder / "cmdline"),
             words_in(folder / "environ"), fs::read_symlink(folder / "cwd")},
            fs::exists(folder / "input") ? read_file(folder / "input") : ""};
  std::erase_if(test.launch.environment,
                [](const std::string& each) { return each.starts_with(abi::mutant_log_variable); });
  for (const std::string& setting : test.launch.environment) {
    if (setting.starts_with("PWD=")) {
      test.shell_folder = setting.substr(setting.find('=') + 1);
    }
  }
  return test;
}

} // namespace

Position Mutant::end() const {
  const size_t last_break = original.rfind('\n');
  if (last_break == std::string::npos) {
    return {start.line, start.column + std::max<size_t>(original.size(), 1)};
  }
  return {start.line + static_cast<uint64_t>(std::ranges::count(original, '\n')),
          original.size() - last_break};
}

MutantCoverage read_mutant_coverage(const fs::path& log) {
  MutantCoverage coverage;
  std::map<uint64_t, Mutant> mutants;
  // Sorted so that the order is deterministic, with each test once.
  std::map<std::string, std::pair<Test, fs::path>> tests;
  for (const fs::directory_entry& each : fs::directory_iterator(log)) {
    if (each.path().extension() == ".mutants") {
      read_object(each, mutants);
      coverage.code += hash_text(each.path().filename().string());
    } else if (fs::exists(each.path() / "infected")) {
      read_programs(each.path() / "maps", coverage.programs);
      Test test = read_test(each);
      const std::string key = fmt::format("{}\n{}\n{}", join(test.launch.command, "\n"),
                                          hash_text(test.input), test.launch.folder);
      tests.try_emplace(key, std::move(test), each.path() / "infected");
    }
  }
  for (auto& [key, found] : tests) {
    const auto number = static_cast<uint32_t>(coverage.tests.size());
    Test& test = coverage.tests.emplace_back(std::move(found.first));
    const std::string bytes = read_file(found.second);
    for (ByteReader ids(bytes); !ids.rest().empty();) {
      const auto mutant = mutants.find(ids.fixed<uint64_t>());
      if (mutant != mutants.end() &&
          (mutant->second.tests.empty() || mutant->second.tests.back() != number)) {
        mutant->second.tests.push_back(number);
        ++test.infected;
      }
    }
  }
  for (auto& [id, mutant] : mutants) {
    coverage.mutants.push_back(std::move(mutant));
  }
  return coverage;
}

} // namespace tacit::mutate

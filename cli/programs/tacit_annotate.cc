// What `tacit annotate` runs:
//   tacit-annotate SPEC STYLE write|print BUILD best|all|accepted [FILE...] -- [FLAG...]
#include "annotate/annotate.h"
#include "annotate/patch.h"
#include "annotate/selection.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "review/source_files.h"
#include "spec/file/spec_file.h"

#include <unistd.h>

#include <algorithm>

namespace tacit::cli {

using namespace annotate;
using namespace base;
using namespace instrumenter;
using namespace review;
using namespace spec;

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Without a database, the files are those that the spec names.
std::vector<SourceCommand> commands_for(const Spec& spec, const std::string& build, Words files,
                                        const Words& flags) {
  if (const std::optional<fs::path> database = find_database(build); database && flags.empty()) {
    return read_database(*database, files);
  }
  for (const fs::path& path :
       files.empty() ? find_by_ending(spec.provenance.sources, std::array{fs::current_path()})
                     : std::vector<fs::path>()) {
    if (is_one_of(path.extension().string(), ".c .cc .cpp .cxx .C")) {
      files.push_back(display_path(path));
    }
  }
  if (files.empty()) {
    throw Error("{}: none of its sources is below this folder; name the files, or "
                "compile_commands.json with -p",
                spec.path);
  }
  std::vector<SourceCommand> commands;
  for (const std::string& file : files) {
    open_for_reading(file);
    Words words{file.ends_with(".c") ? "cc" : "c++"};
    words.insert(words.end(), flags.begin(), flags.end());
    words.push_back(fs::absolute(file));
    commands.push_back({fs::current_path(), file, words});
  }
  return commands;
}

void run(const fs::path& library, const Words& words) {
  const auto dashes = std::ranges::find(words, "--");
  if (dashes - words.begin() < 5 || dashes == words.end()) {
    throw Error("this program is run by 'tacit annotate'");
  }
  Spec spec = read_spec(words[0]);
  std::erase_if(spec.invariants, [&](const Invariant& line) {
    return words[4] == "accepted" && !line.accepted && !line.written;
  });
  const std::vector<SourceCommand> commands =
      commands_for(spec, words[3], {words.begin() + 5, dashes}, {dashes + 1, words.end()});
  const Annotation annotation =
      annotate::annotate(spec, words[1], words[4] == "all", commands, library);
  for (const auto& [path, before, after] : annotation.files) {
    if (words[2] == "write") {
      replace_file(path, after);
    } else {
      write_bytes(Descriptor(dup(STDOUT_FILENO)), "standard output",
                  print_patch(path, before, after));
    }
  }
  for (const std::string& note : annotation.left_out) {
    fmt::print(stderr, "{}\n", note);
  }
  fmt::print(stderr, "tacit: {} stated and {} left out; {} {}\n",
             count_of(annotation.added_count, "claim"), with_commas(annotation.left_out.size()),
             count_of(annotation.files.size(), "file"),
             words[2] == "write" ? "changed" : "would change (--write)");
  if (words[4] == "best" && words[1] != "acsl" &&
      std::ranges::any_of(spec.invariants, is_a_suggestion)) {
    fmt::print(stderr, "tacit: of the inferred lines, only the safest news is taken; accept "
                       "others in the spec, or pass --all\n");
  }
}

} // namespace
} // namespace tacit::cli

int main(int argc, char** argv) {
  try {
    tacit::cli::run(std::filesystem::path(argv[0]).parent_path(), {argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "tacit: error: {}\n", error.what());
    return 2;
  }
}

// Tells whether the tests have changed since some results were stored. A test is more than its
// program: it is also the scripts, data and expected output that the command reads, which inotify
// shows, and the variables of the environment that any of those names.
#pragma once

#include "base/files.h"
#include "mutate/mutant_coverage.h"

#include <map>
#include <set>
#include <thread>

namespace tacit::mutate {

/// Notes which files below a folder are opened, and which are changed, until it is stopped.
class FileWatch {
public:
  struct Seen {
    std::set<std::string> opened;
    std::set<std::string> changed;
    bool is_complete = true;
  };

  explicit FileWatch(const std::filesystem::path& root);
  Seen stop();

private:
  void read_events();

  base::Descriptor events_;
  std::map<int, std::filesystem::path> folders_; ///< by watch
  Seen seen_;
  std::jthread reader_;
};

struct TestInputs {
  std::set<std::string> names; ///< of files, and of variables as $NAME
  std::string digest;          ///< of their contents, and of the tests; empty if not all are known
};

/// Leaves out what the command wrote, other than programs, and the paths that begin with `own`.
TestInputs find_test_inputs(const MutantCoverage& coverage, const std::vector<std::string>& command,
                            const FileWatch::Seen& seen, const std::string& own);

/// `then` may have more names than `now`, as when make had something to build that time.
bool are_unchanged(const TestInputs& then, const TestInputs& now, const MutantCoverage& coverage);

} // namespace tacit::mutate

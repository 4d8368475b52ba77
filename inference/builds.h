// Which functions each build of each program has, for traces of several builds that are mixed.
#pragma once

#include "trace/run.h"

#include <map>
#include <set>

namespace tacit {

class Builds {
public:
  void add(const Run& run);

  /// Source files that are in one folder in one build and in another in the next, each with the
  /// path that stands for them all.
  [[nodiscard]] std::map<std::string, std::string> moved_files() const;
  /// The functions whose parameters differ between builds, each with its signatures.
  [[nodiscard]] std::map<std::string, std::set<std::string>> changed_signatures() const;

private:
  /// What goes by each name: the paths of a file's name, or the signatures of a function's.
  using Namesakes = std::map<std::string, std::set<std::string>>;
  struct Build {
    Namesakes files;
    Namesakes functions;
  };

  /// By the executable's name, and then its build id.
  std::map<std::string, std::map<std::string, Build>> programs_;
};

} // namespace tacit

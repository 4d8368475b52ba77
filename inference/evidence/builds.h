// Which functions each build of each program has, for traces of several builds that are mixed.
#pragma once

#include "trace/model/run.h"

#include <map>
#include <set>

namespace tacit::inference {

/// Two executables are builds of one program if they have the same name, and most of their
/// functions do.
class Builds {
public:
  /// Files and signatures, as a catalogue lists them.
  using Build = std::set<std::pair<std::string, std::string>>;
  /// By the executable's name, and then its build id.
  using Programs = std::map<std::string, std::map<std::string, Build>>;

  void add(const trace::Run& run);
  [[nodiscard]] const Programs& programs() const { return programs_; }

  /// Source files that are in one folder in one build and in another in the next, each with the
  /// path that stands for them all.
  [[nodiscard]] std::map<std::string, std::string> moved_files() const;
  /// The functions whose parameters differ between builds, each with the signatures that only some
  /// have.
  [[nodiscard]] std::map<std::string, std::set<std::string>> changed_signatures() const;

private:
  Programs programs_;
};

} // namespace tacit::inference

// The folder that a program runs in, which holds nothing but the input when a run starts.
#pragma once

#include "base/confined.h"

#include <map>

namespace tacit::fuzz {

/// In its command, `@@` stands for the input's file. The input is also on standard input.
using Program = base::Launch;

/// The files that a run has made, changed or removed: for each path, a hash of its contents.
using Files = std::map<std::string, uint64_t>;
inline constexpr uint64_t removed_file = 0;

/// Which parts of an Outcome are compared. How the program ended always is.
struct Channels {
  bool output = true;
  bool files = true;
};

struct Outcome : base::Behaviour {
  Files files;

  bool operator==(const Outcome& other) const {
    return Behaviour::operator==(other) && (!ended_well() || files == other.files);
  }
  void keep_only(Channels channels);
};

class WorkingFolder {
public:
  /// The input gets a file only if the program's command asks for one.
  WorkingFolder(std::filesystem::path path, const std::string& input_name, const Program& program);

  /// `role` is a value of abi::role_variable.
  [[nodiscard]] base::Launch launch_of(Program program, char role) const;

  void put_input(std::string_view input);
  /// Returns the files that a run on that input has left, and removes them.
  Files take_files(std::string_view input);

private:
  [[nodiscard]] bool holds_input(std::string_view input) const;
  [[nodiscard]] bool has_input_under_its_name() const;

  std::filesystem::path path_;
  std::string input_name_; ///< empty if there is no such file
  base::Descriptor folder_;
  base::Descriptor input_; ///< stays open from run to run, unless a run has touched its file
  size_t input_size_ = 0;
};

/// Reuses the sandbox, or makes a new one if a program has changed a file outside its working
/// folder.
const base::Sandbox& unchanged_sandbox(std::optional<base::Sandbox>& sandbox,
                                       const base::Launch& launch);

} // namespace tacit::fuzz

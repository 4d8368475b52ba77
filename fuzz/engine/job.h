// What tacit asks of one process of the engine, and the folder that they share.
#pragma once

#include "fuzz/engine/working_folder.h"

namespace tacit::fuzz {

/// Inputs are named by their hashes.
struct Folders {
  std::filesystem::path root;

  [[nodiscard]] std::filesystem::path seeds() const { return root / "seeds"; }
  [[nodiscard]] std::filesystem::path corpus() const { return root / "corpus"; }
  /// Inputs that seemed to crash or to hang.
  [[nodiscard]] std::filesystem::path failures() const { return root / "failures"; }
  /// Inputs that seemed to make the programs differ.
  [[nodiscard]] std::filesystem::path suspects() const { return root / "suspects"; }
  /// Inputs on which the programs went different ways inside, as they had not before.
  [[nodiscard]] std::filesystem::path leads() const { return root / "leads"; }
  [[nodiscard]] std::filesystem::path edits() const { return root / "edits"; }
  /// Each worker keeps a Tally here.
  [[nodiscard]] std::filesystem::path tallies() const { return root / "tallies"; }
};

struct Tally {
  uint64_t tried = 0;            ///< inputs that are no examples
  bool has_seen_variety = false; ///< two inputs have made the program do different things
};

/// Returns the file's path.
std::filesystem::path save_input(const std::filesystem::path& folder, std::string_view input,
                                 const std::string& extension = "");

struct Job {
  enum class Steering : uint8_t {
    coverage,
    changes,      ///< also toward the code that differs, and toward other ways through the rest
    only_changes, ///< and inputs that miss that code are not built on
  };

  Folders folders;
  std::string input_name; ///< of the file that `@@` becomes
  Program program;
  Program old; ///< without a command if there is none
  uint32_t seed = 1;
  Steering steering = Steering::coverage;
  uint64_t edits = 0; ///< above 0, it only writes so many random edits of the seeds
  bool makes_long_inputs = false;
  Channels channels;
  bool gives_leads = false;       ///< and now and then an edit
  uint64_t max_length = 0;        ///< of new inputs; 0 leaves that to the engine
  std::vector<std::string> words; ///< from the user's dictionaries

  [[nodiscard]] std::string encode() const;
  static Job decode(std::string_view bytes);
};

} // namespace tacit::fuzz

// What tacit asks of one process of the engine, and the folder that they share.
#pragma once

#include "fuzz/engine/working_folder.h"

namespace tacit::fuzz {

/// The shared folder's layout. An input's file is named by its hash.
struct Folders {
  std::filesystem::path root;

  [[nodiscard]] std::filesystem::path seeds() const { return root / "seeds"; }
  [[nodiscard]] std::filesystem::path corpus() const { return root / "corpus"; }
  /// Inputs that seemed to crash or to hang.
  [[nodiscard]] std::filesystem::path failures() const { return root / "failures"; }
  /// Inputs that seemed to make the programs differ.
  [[nodiscard]] std::filesystem::path suspects() const { return root / "suspects"; }
  /// Inputs on which the programs took different paths, in a way that was new.
  [[nodiscard]] std::filesystem::path divergences() const { return root / "leads"; }
  [[nodiscard]] std::filesystem::path edits() const { return root / "edits"; }
  /// Each worker keeps its WorkerStats here.
  [[nodiscard]] std::filesystem::path stats() const { return root / "tallies"; }
};

struct WorkerStats {
  uint64_t tried = 0;            ///< inputs other than the examples
  bool has_seen_variety = false; ///< two inputs have made the program do different things
};

/// Returns the file's path.
std::filesystem::path save_input(const std::filesystem::path& folder, std::string_view input,
                                 const std::string& extension = "");

struct Job {
  enum class Steering : uint8_t {
    coverage,
    changes,      ///< also toward the changed code, and toward paths on which the versions diverge
    only_changes, ///< and inputs that miss the changed code are dropped
  };

  Folders folders;
  std::string input_name; ///< of the file that `@@` becomes
  Program program;
  Program old; ///< without a command if there is none
  uint32_t seed = 1;
  Steering steering = Steering::coverage;
  uint64_t edits = 0; ///< if not 0, it only writes this many random edits of the seeds
  bool makes_long_inputs = false;
  Channels channels;
  bool reports_divergences = false; ///< and an occasional random edit
  uint64_t max_length = 0;          ///< of new inputs; 0 leaves that to the engine
  std::vector<std::string> words;   ///< from the user's dictionaries

  [[nodiscard]] std::string encode() const;
  static Job decode(std::string_view bytes);
};

} // namespace tacit::fuzz

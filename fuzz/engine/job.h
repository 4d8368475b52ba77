// What tacit asks of one process of the engine, and the folder that they share.
#pragma once

#include "base/confined.h"

namespace tacit::fuzz {

/// In its command, `@@` stands for the input's file. Without that, the input is on standard input.
using Program = base::Launch;

/// The launch for one input.
base::Launch with_input_file(Program program, const std::string& path);

/// Inputs are named by their hashes.
struct Folders {
  std::filesystem::path root;

  [[nodiscard]] std::filesystem::path seeds() const { return root / "seeds"; }
  [[nodiscard]] std::filesystem::path corpus() const { return root / "corpus"; }
  /// Inputs that seemed to crash, to hang, or to make the programs differ.
  [[nodiscard]] std::filesystem::path suspects() const { return root / "suspects"; }
  [[nodiscard]] std::filesystem::path edits() const { return root / "edits"; }
  /// Each worker keeps its count of inputs here, in eight bytes.
  [[nodiscard]] std::filesystem::path counts() const { return root / "counts"; }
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

  [[nodiscard]] std::string encode() const;
  static Job decode(std::string_view bytes);
};

} // namespace tacit::fuzz

// What the commands and their flags are, as the man pages and the shell completions need it.
#pragma once

#include <string>
#include <vector>

namespace tacit::cli {

struct OptionHelp {
  std::vector<std::string> names; ///< "-o" and "--output", or "SPEC"
  std::string value;              ///< empty for a flag that takes none
  std::vector<std::string> choices;
  std::string description;
  bool is_required = false;
  bool repeats = false;

  [[nodiscard]] bool is_positional() const { return !names[0].starts_with('-'); }
};

struct CommandHelp {
  std::string name; ///< empty for tacit itself
  std::string summary;
  std::vector<OptionHelp> options;
  std::vector<std::string> examples;
  std::string statuses = "0, or 2 on an error.";
  std::string after_dashes; ///< what may follow `--`, as a synopsis has it
};

/// tacit itself, and then its commands.
using Manual = std::vector<CommandHelp>;

/// Writes tacit.1, and a page for each command and for the compilers.
void write_man_pages(const Manual& manual, const std::string& folder);

/// `shell` is bash, zsh or fish.
std::string print_completion(const Manual& manual, const std::string& shell);

} // namespace tacit::cli

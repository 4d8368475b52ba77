// What to instrument, from tacit.conf and from --tacit-NAME=VALUE flags.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trace/model/path.h"

namespace tacit::instrumenter {

inline constexpr std::string_view flag_prefix = "--tacit-";

struct Settings {
  using Patterns = std::vector<std::string>;
  Patterns include_files;
  Patterns exclude_files;
  Patterns include_functions;
  Patterns exclude_functions;
  Patterns exclude_variables;
  Patterns system_headers;
  Patterns loops;         ///< functions whose loop heads are points
  Patterns run_functions; ///< each of whose calls is a run
  Patterns test_files;
  Patterns system_folders; ///< the compiler's own; not a setting of the user's
  unsigned depth = 2;      ///< pointers followed from a parameter or a global
  unsigned max_elements = 256;
  std::string enforce; ///< a spec to compile in, in place of probes
  bool checks_sequences = true;
  /// Whether the program goes on when a compiled-in check fails.
  bool continues_after_violation = false;
  bool counts_blocks = false; ///< for `tacit fuzz`
  std::string command;        ///< tacit-cc gives its own for `--api`: a BuildCommand in hex
  bool has_mutants = false;
  // `tacit compare` sets these.
  std::filesystem::path project;
  bool observes = false;
  bool counts_undefined = false;
  bool has_probes = true;

  /// `setting` is NAME=VALUE. Throws an Error that says what is wrong, but not where.
  void apply(std::string_view setting);

  [[nodiscard]] bool selects_file(const std::string& path) const;
  /// This includes the tests' files, since their functions may be callbacks.
  [[nodiscard]] bool observes_file(const std::string& path) const;
  [[nodiscard]] bool selects_function(const std::string& name) const;
  /// Excluding a variable also excludes everything that is reached through it.
  [[nodiscard]] bool selects_variable(const trace::Path& path, const std::string& function) const;
  /// Whether a pattern ends with a field of that name.
  [[nodiscard]] bool excludes_field(const std::string& name) const;
  /// Whether a pattern spells out this `Type::member`.
  [[nodiscard]] bool excludes_by_scope(const std::string& member) const;
};

/// Throws what `apply` would, and also for a pattern that could never match. `folder` is where the
/// setting was written.
void check_setting(std::string_view setting, const std::filesystem::path& folder);

struct SettingHelp {
  std::string_view name;
  std::string_view value;
  std::string_view meaning;
};
std::span<const SettingHelp> all_settings();

/// Whether the file belongs to a well-known test framework, going by its name.
bool is_test_framework(const std::string& path);

/// A pattern matches a whole path, the end of one, or a folder on it.
bool matches_path(const Settings::Patterns& patterns, const std::string& path);
bool matches_name(const Settings::Patterns& patterns, const std::string& name);

/// $TACIT_CONFIG, or the nearest tacit.conf above the source file or else the working directory.
std::optional<std::filesystem::path> find_config(const std::filesystem::path& source,
                                                 const std::filesystem::path& directory);
/// The file's settings as NAME=VALUE, each checked.
std::vector<std::string> read_config(const std::filesystem::path& path);

} // namespace tacit::instrumenter

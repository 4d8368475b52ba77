// Relinks one of a version's test programs, with the stubs or with a new test in place of its
// `main`. So whatever the tests can call is available, and no build system needs to be understood.
#pragma once

#include "api/code/stubs.h"
#include "base/confined.h"
#include "base/scratch_folder.h"

namespace tacit::api {

struct BuildSettings {
  std::filesystem::path programs; ///< the folder of tacit-cc
  std::filesystem::path library;  ///< tacit's own files
  base::Launch launch;            ///< the environment and the limits of whatever runs
};

class Build {
public:
  /// The interface is that version's own. Throws an Error if no program can be linked again.
  Build(const Recording& recording, const Interface& interface, BuildSettings settings);

  /// These three return the errors of the compiler or the linker, which are empty on success.
  std::string link_driver(const std::string& stubs, bool allows_undefined);
  /// Links the driver with the C library's heap instead of the checked one, so that tacit can
  /// record it.
  std::string link_recordable_driver();
  std::string link_test(const std::string& source);

  /// The driver's functions, including the templates that only the stubs instantiate.
  [[nodiscard]] std::vector<trace::ApiDefinition> functions_of_driver() const;

  [[nodiscard]] base::Launch driver() const { return launch_of("driver"); }
  [[nodiscard]] base::Launch recordable_driver() const { return launch_of("recordable"); }
  [[nodiscard]] base::Launch test() const { return launch_of("test"); }

private:
  using Words = std::vector<std::string>;

  std::string compile(const std::string& name, const std::string& source, Words flags);
  std::string link(const std::string& name, Words inputs);
  [[nodiscard]] std::string run_compiler(const std::string& folder, Words words) const;
  [[nodiscard]] base::Launch launch_of(const std::string& name) const;
  [[nodiscard]] std::string path_of(const std::string& name) const;

  BuildSettings settings_;
  base::ScratchFolder scratch_;
  bool is_cxx_;
  trace::BuildCommand compile_;
  trace::BuildCommand link_;
  Words driver_inputs_;
  bool has_undefined_ = false; ///< whether the driver has undefined symbols
};

/// Links each version's driver. An operation that some version cannot compile or link gets an
/// obstacle.
void link_drivers(Interface& interface, const Stubs& stubs, std::span<Build* const> builds);

} // namespace tacit::api

#include "cli/commands/spec_output.h"

#include "base/error.h"
#include "spec/file/spec_file.h"

namespace tacit::cli {

using namespace base;
using namespace spec;

Spec SpecOutput::read() const {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path_, ignored) ||
      std::filesystem::is_empty(path_, ignored)) {
    return {};
  }
  try {
    return read_spec(path_);
  } catch (const Error& error) {
    throw Error("{}; it was left as it is, so mend it or remove it", error.what());
  }
}

Spec SpecOutput::lock_and_read() {
  lock_ = lock_for_change(path_);
  return read();
}

bool SpecOutput::is_stored() const {
  // /dev/stdout may lead to a regular file too.
  return std::filesystem::is_regular_file(path_) && !path_.starts_with("/dev/std") &&
         !path_.starts_with("/dev/fd/");
}

std::string SpecOutput::write(const inference::Inferred& inferred) {
  std::string text = print_spec(inferred.spec);
  replace_file(path_, text);
  if (is_stored()) {
    replace_file(analysis::profile_path(path_), print_profile(inferred.profile), Access::owner);
  }
  lock_ = Descriptor();
  return text;
}

std::string SpecOutput::write(const Spec& spec) {
  std::string text = print_spec(spec);
  replace_file(path_, text);
  lock_ = Descriptor();
  return text;
}

} // namespace tacit::cli

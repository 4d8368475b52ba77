#include "cli/commands.h"
#include "spec/spec_file.h"
#include "trace/name_pattern.h"

namespace tacit {

int show_command(const ShowOptions& options) {
  const NamePattern pattern(options.function);
  Spec spec = read_spec(options.spec);
  const auto is_left_out = [&](const auto& line) { return !pattern.matches(line.place.owner); };
  std::erase_if(spec.invariants, is_left_out);
  std::erase_if(spec.rejected, is_left_out);
  std::erase_if(spec.unsteady, is_left_out);
  sort_invariants(spec);
  write_output(options.format == "json"     ? print_spec_as_json(spec)
               : options.format == "daikon" ? print_spec_as_daikon(spec)
                                            : print_spec(spec, false));
  return 0;
}

} // namespace tacit

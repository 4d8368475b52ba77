#include "cli/commands/commands.h"
#include "spec/file/spec_file.h"
#include "trace/model/name_pattern.h"

namespace tacit::cli {

using namespace spec;
using namespace trace;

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

} // namespace tacit::cli

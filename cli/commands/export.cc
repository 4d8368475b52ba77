#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "trace/daikon/writer.h"
#include "trace/record/folder.h"
#include "trace/sources.h"

#include <atomic>

namespace tacit::cli {

using namespace base;
using namespace trace;

int export_command(const ExportOptions& options) {
  const Sources sources(traces_or_default(options.traces));
  const std::filesystem::path output = options.output;
  if (output.extension() == ".dtrace") {
    const auto fill = [&](const Write& write) {
      for (size_t index = 0; index < sources.size(); ++index) {
        sources.read(index,
                     to_dtrace([&](const Run& /*run*/, const Dtrace& dtrace) { dtrace(write); }));
      }
    };
    replace_file(output, fill, Access::owner);
    return 0;
  }
  prepare_folder(output);
  std::atomic<size_t> count = 0;
  sources.read_all(to_dtrace([&](const Run& run, const Dtrace& dtrace) {
    const std::string stem = std::filesystem::path(run.name).stem().filename();
    replace_file(output / fmt::format("{:05}-{}-{}.dtrace", run.position.first + 1,
                                      run.position.second + 1, stem),
                 dtrace, Access::owner);
    ++count;
  }));
  write_output(fmt::format("{}: {}, one for each run.\n", options.output, count_of(count, "file")));
  return 0;
}

} // namespace tacit::cli

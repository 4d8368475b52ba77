#include "cli/console.h"
#include "cli/installation.h"
#include "trace/error.h"
#include "trace/files.h"
#include "trace/folder.h"

#include <unistd.h>

namespace tacit {

Words traces_or_default(const Words& traces) {
  if (traces.empty() && !std::filesystem::exists(default_trace_folder)) {
    throw Error("{}: there is no such folder; record some runs with 'tacit run -- COMMAND', or "
                "name the traces",
                default_trace_folder);
  }
  return traces.empty() ? Words{std::string(default_trace_folder)} : traces;
}

Collected record(const Words& command, const MakeSink& make_sink, const CollectOptions& options) {
  Collected collected =
      collect(command, library_folder() / "libtacit-runtime.so", make_sink, options);
  if (!collected.problem.empty()) {
    note("recording stopped: " + collected.problem);
  } else if (collected.runs == 0) {
    note("nothing was recorded: no code that was built with tacit-cc or tacit-c++ ran");
  }
  return collected;
}

void stop_if_interrupted(const Collected& collected, const std::string& consequence) {
  if (collected.interruption != 0 && !collected.status.succeeded()) {
    note(fmt::format("stopped by {}; {}", signal_name(collected.interruption), consequence));
    exit_like({.signal = collected.interruption});
  }
}

void require_replaceable(const std::string& path, std::string_view beginning,
                         std::string_view what) {
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
    std::string head(beginning.size(), '\0');
    head.resize(read_bytes(open_for_reading(path), path, head.data(), head.size()));
    if (!beginning.starts_with(head)) {
      throw Error("{}: this is not {}, so it was left as it is; remove it, or name another file",
                  path, what);
    }
  }
}

void write_output(std::string_view text) {
  write_bytes(Descriptor(dup(STDOUT_FILENO)), "standard output", text);
}

void note(const std::string& text) {
  (void)std::fputs(fmt::format("tacit: {}\n", text).c_str(), stderr);
}

} // namespace tacit

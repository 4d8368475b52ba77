// Daikon's .decls and .dtrace files. Each execution in a file is a run.
#pragma once

#include "trace/daikon/declarations.h"
#include "trace/model/run.h"

namespace tacit::trace {

/// The declarations that a trace may rely on, besides its own.
class SharedDeclarations {
public:
  void read(const std::filesystem::path& path);
  /// That trace is searched for declarations only if some point turns out to lack one.
  void add_trace(const std::filesystem::path& path) { traces_.push_back(path); }
  /// Null if it is not declared. Several threads may call this at once.
  const DaikonPoint* find(std::string_view name);

private:
  DaikonDeclarations given_;
  std::vector<std::filesystem::path> traces_;
  std::mutex mutex_;
  DaikonDeclarations in_traces_;
  size_t searched_ = 0;
};

/// `file` supplies the runs' name and position.
void read_daikon_trace(const std::filesystem::path& path, SharedDeclarations& declarations,
                       const Run& file, const MakeConsumer& make_consumer);

} // namespace tacit::trace

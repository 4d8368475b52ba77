// A native trace: one run, as a file of compressed chunks. See docs/formats.md.
#pragma once

#include "trace/model/run.h"

#include <filesystem>

namespace tacit::trace {

class Decoder;

inline constexpr std::string_view trace_magic = "\x89tacit-trace";
inline constexpr std::string_view trace_extension = ".trace";
/// A trace has this extension too until it is complete.
inline constexpr std::string_view partial_extension = ".partial";

struct ChunkHead {
  uint32_t kind;
  uint32_t thread;
  uint32_t stored_bytes;
  uint32_t checksum; ///< of the stored bytes, and of the fields above
};

uint32_t checksum_of(const ChunkHead& head, std::string_view stored);

/// Creates a file with a name of its own in a folder, and appends to it. Holds no descriptor
/// between calls, so that thousands of runs can be open.
class TraceWriter {
public:
  TraceWriter(const std::filesystem::path& folder, const Run& run);
  /// Returns the bytes that it wrote.
  size_t add(uint32_t thread, std::string_view records);
  void finish(const Run& run);
  /// Decodes all that has been written so far.
  void read_back(Decoder& decoder) const;

private:
  size_t append(uint8_t kind, uint32_t thread, std::string_view stored);

  std::filesystem::path path_;
};

/// `run` brings its name and position.
void read_trace_file(const std::filesystem::path& path, Run run, RunConsumer& consumer);

} // namespace tacit::trace

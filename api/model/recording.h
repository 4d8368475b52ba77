// Reads the logs and descriptions that tests built with --tacit-fuzz leave in a folder: see
// abi/api.h.
#pragma once

#include "trace/api/unit.h"

#include <filesystem>

namespace tacit::api {

struct TestProgram {
  trace::BuildCommand link; ///< empty if tacit-cc did not link it
  std::vector<trace::ApiUnit> units;
};

struct LoggedValue {
  uint64_t word = 0;
  std::string bytes;
};

struct LoggedCall {
  uint64_t function = 0;
  bool has_returned = false;
  std::vector<LoggedValue> values; ///< the result is last
};

using CallLog = std::vector<LoggedCall>;

struct Recording {
  std::vector<TestProgram> programs;
  std::vector<CallLog> logs; ///< one for each process
  std::set<uint64_t> blocks; ///< the hashes of the blocks that the tests ran
};

/// For a large suite, it reads only some of the logs.
Recording read_recording(const std::filesystem::path& folder);
std::vector<trace::ApiUnit> parse_units(std::string_view bytes);
/// A process may have died within a record, so the log ends at the last whole one.
CallLog parse_call_log(std::string_view bytes);

} // namespace tacit::api

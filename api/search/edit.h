// Finds the functions that a change has edited, by comparing their bodies and their compiled
// blocks.
#pragma once

#include "api/driver/runner.h"

namespace tacit::api {

struct EditedFunction {
  std::string name;
  std::string file;
  int line = 0;
  bool has_new_code = false; ///< its code changed, and not only the tables or types that it uses
  std::set<uint64_t> ids;    ///< of its operations
};

struct Edit {
  /// Bit i of a call's `watched` mask stands for function i, so only the first few have a bit.
  std::vector<EditedFunction> functions;
  std::vector<abi::Watch> watches;
  /// For each block of the new version that the old one lacks, its function's bit.
  std::map<uint32_t, uint32_t> new_blocks;
};

using Definitions = std::span<const trace::ApiDefinition>;

Edit find_edit(Definitions before, Definitions after, const Runner& old, const Runner& now);

} // namespace tacit::api

// What an object file that was built for `tacit compare` was made from. Two versions' entities show
// what a change has edited.
#pragma once

#include "abi/observed_code.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tacit::trace {

/// Anything whose edit changes what code means. All instances of a template are one.
struct Entity {
  enum class Kind : uint8_t { function, variable, enumerator, field };

  abi::Name id = 0;
  Kind kind = Kind::function;
  abi::Role role = abi::Role::library;
  bool is_excluded = false; ///< by the user's settings
  std::string name;
  std::string file;
  int line = 0;
  /// Hashes of its definition once macros are expanded: one for each way that it was compiled.
  std::set<uint64_t> codes;
  /// Likewise, of the names of the static functions that it calls, which those above leave out.
  std::set<uint64_t> callees;
  /// Of an enumerator that takes its value from its place.
  std::optional<int64_t> implicit_value;
  std::vector<std::string> parameters;
  std::vector<uint64_t> forms; ///< of each parameter, the place in its abi::Member
  std::set<abi::Name> uses; ///< the names of the entities that it refers to, other than functions
};

struct Entities {
  std::map<abi::Name, Entity> entities;
  std::set<std::string> names; ///< of fields and enumerators that logs may refer to
  bool excludes_variables = false;
  std::set<abi::Name> named; ///< by tests and programs
  std::map<std::string, abi::Role> files;
  std::map<std::string, std::set<int>> line_numbers; ///< that __LINE__ gave, by file
};

std::string encode_entities(const Entities& entities);
/// Adds to what is there.
void decode_entities(std::string_view bytes, Entities& entities);

} // namespace tacit::trace

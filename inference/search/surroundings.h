// What a program's other points show, as far as it bears on the worth of one point's lines.
#pragma once

#include "inference/evidence/evidence.h"

#include <map>
#include <set>

namespace tacit::inference {

struct TypeUse {
  std::set<std::string> functions; ///< that give samples of it
  bool is_a_class = false;         ///< only its own methods reach its fields, however few they are
  std::set<trace::Path> touched;   ///< the fields that they read or write
};

struct Surroundings {
  std::map<std::string, TypeUse> types;
  /// The pointers that some function tests, which therefore can be null.
  std::set<trace::Path> tested_pointers;
  trace::Literals literals;
};

Surroundings surroundings_of(const Evidence& evidence);

} // namespace tacit::inference

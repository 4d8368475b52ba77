// What a program's other points show, as far as it bears on the worth of one point's lines.
#pragma once

#include "inference/evidence/evidence.h"
#include "inference/families/hints.h"

#include <map>
#include <set>

namespace tacit::inference {

struct TypeUse {
  std::set<std::string> functions; ///< that give samples of it
  bool is_a_class = false;         ///< only its own methods reach its fields, however few they are
  std::set<trace::Path> touched;   ///< the fields that they read or write
  std::set<std::string> takers;    ///< the names of those that are given such an object
  /// Those that set its fields and read none.
  std::set<std::string> setters;
  /// Those that are given only the object and answer no question, as `close` and `unlock` are.
  std::set<std::string> signals;
  /// Those of them that clear a pointer in it, each with the functions that point it at new memory.
  std::map<std::string, std::set<std::string>> releasers;
};

struct Surroundings {
  /// Whether more than one function could keep, or rely on, the type's invariants.
  [[nodiscard]] bool is_shared_type(const std::string& name) const;
  /// Whether a function that works on the type belongs to its public interface.
  [[nodiscard]] bool is_public(const std::string& type, const std::string& function) const;

  std::map<std::string, TypeUse> types;
  std::set<std::string> pointer_sources; ///< the names of the functions that return a pointer
  std::set<std::string> lone_takers;     ///< of the functions that have one parameter
  /// Of those that no other file can call, as a static one in a header can be.
  std::set<std::string> private_functions;
  /// By type, those that code which is not instrumented called. It is empty if `main` was
  /// instrumented, since the callers of a library then cannot be told from the library.
  std::map<std::string, std::set<std::string>> called_from_outside;
  std::set<std::string> queries; ///< those that write nothing and call nothing
  /// The pointers that some function tests, which therefore can be null.
  std::set<trace::Path> tested_pointers;
  trace::Literals literals;
  Hints hints;
  std::vector<uint64_t> run_sizes; ///< in samples
};

Surroundings surroundings_of(const Evidence& evidence);

} // namespace tacit::inference

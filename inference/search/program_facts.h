// Facts about the whole program that affect the worth of one point's lines.
#pragma once

#include "inference/evidence/evidence.h"
#include "inference/families/hints.h"

#include <map>
#include <set>

namespace tacit::inference {

struct TypeUse {
  std::set<std::string> functions; ///< those that give samples of the type
  bool is_a_class = false; ///< only its own methods reach its fields, however few methods there are
  std::set<trace::Path> touched; ///< the fields that those functions read or write
  std::set<std::string> users;   ///< the names of the functions that take such an object
  /// The functions that write its fields and read none.
  std::set<std::string> initializers;
  /// The functions that take only the object and are not queries, such as `close` and `unlock`.
  std::set<std::string> transitions;
  /// For each field, the functions that may write it.
  std::map<trace::Path, std::set<std::string>> writers;
};

struct ProgramFacts {
  /// Whether more than one function could maintain, or rely on, the type's invariants.
  [[nodiscard]] bool is_shared_type(const std::string& name) const;
  /// Whether a function that works on the type belongs to its public interface.
  [[nodiscard]] bool is_public(const std::string& type, const std::string& function) const;

  std::map<std::string, TypeUse> types;
  std::set<std::string> factories;       ///< the names of the functions that return a pointer
  std::set<std::string> with_result;     ///< those that return anything
  std::set<std::string> unary_functions; ///< the names of the functions with at most one parameter
  /// The functions that no other file can call. A static function in a header is not among them.
  std::set<std::string> private_functions;
  /// For each type, the functions that uninstrumented code called. It is empty if `main` was
  /// instrumented, since the callers of a library then cannot be told from the library.
  std::map<std::string, std::set<std::string>> called_from_outside;
  std::set<std::string> queries; ///< the functions that write nothing and call nothing
  /// The pointers that some function tests, which therefore can be null.
  std::set<trace::Path> tested_pointers;
  trace::Literals literals;
  Hints hints;
  std::vector<uint64_t> run_sizes; ///< the number of samples in each run
};

ProgramFacts program_facts_of(const Evidence& evidence);

} // namespace tacit::inference

// Access paths: how code reaches an object from a parameter, a global or `this`, through fields,
// pointers and subscripts.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <clang/AST/Type.h>

namespace clang {
class FieldDecl;
class VarDecl;
} // namespace clang

namespace tacit::instrumenter {

struct Access;

/// A subscript: the value of another access plus a constant, or a constant alone.
struct Index {
  std::shared_ptr<const Access> source;
  int64_t offset = 0;
  bool is_start_of_range = false; ///< it is only the first value of a counter

  [[nodiscard]] std::string key() const;
};

struct Hop {
  enum class Kind : uint8_t {
    field,
    target,  ///< what a pointer points to, or the first element of an array or a container
    element, ///< the one at `index`
    any,     ///< some element
  };
  Kind kind = Kind::target;
  const clang::FieldDecl* field = nullptr;
  Index index;
  clang::QualType type; ///< the type that the code uses the target as, if known
};

struct Access {
  const clang::VarDecl* root = nullptr; ///< null for `*this`
  std::vector<Hop> hops;

  [[nodiscard]] Access then(Hop hop) const;
  /// What a pointer to this would point to after adding `by`. Null stands for an unknown distance.
  [[nodiscard]] Access shifted(const Index* by) const;
  [[nodiscard]] bool has(Hop::Kind kind) const;
  /// Whether it is within a parameter that is passed by value, which the caller never sees again.
  [[nodiscard]] bool is_a_copy() const;
  /// Identifies the access within one function, in the same way on every compilation.
  [[nodiscard]] std::string key() const;
  /// Like `key`, but with `*` for every dereference and subscript, as in `p:0/*/items/*/id`.
  [[nodiscard]] std::string shape() const;
};

/// The first component of a key or a shape.
std::string key_of(const clang::VarDecl* root);

} // namespace tacit::instrumenter

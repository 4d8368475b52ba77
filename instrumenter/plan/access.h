// How code gets at an object: from a parameter, a global or `this`, through fields and pointers.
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

/// An integer: what is stored somewhere plus a constant, or a constant alone.
struct Index {
  std::shared_ptr<const Access> source;
  int64_t offset = 0;
  bool is_only_a_start = false; ///< of a counter, which goes on from there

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
  clang::QualType type; ///< that the code takes the target for, if that is known
};

struct Access {
  const clang::VarDecl* root = nullptr; ///< null for `*this`
  std::vector<Hop> hops;

  [[nodiscard]] Access then(Hop hop) const;
  /// For a pointer to this, what lies that far on. Null stands for any distance.
  [[nodiscard]] Access shifted(const Index* by) const;
  [[nodiscard]] bool has(Hop::Kind kind) const;
  /// Whether it is within a parameter that is passed by value, which the caller never sees again.
  [[nodiscard]] bool is_a_copy() const;
  /// Names it within one function, in the same way on every compilation.
  [[nodiscard]] std::string key() const;
  /// The same with `*` for each way to an element or a target, as in `p:0/*/items/*/id`.
  [[nodiscard]] std::string shape() const;
};

/// The start of a key or a shape.
std::string key_of(const clang::VarDecl* root);

} // namespace tacit::instrumenter

// Finds the values that stand for objects and show no fields, so that rules of order can follow
// them: pointers to undefined structs, `void *`s, and integers.
#pragma once

#include "instrumenter/plan/effects.h"
#include "trace/model/schema.h"

#include <optional>

namespace clang {
class ASTContext;
class DeclContext;
class FieldDecl;
class ParmVarDecl;
} // namespace clang

namespace tacit::instrumenter {

struct FoundHandle {
  trace::ObjectUse use; ///< without its address
  /// That holds it or, if the use's origin is the result, that it is stored through. Null if it is
  /// returned.
  const clang::ParmVarDecl* parameter = nullptr;
  const clang::FieldDecl* field = nullptr; ///< of the parameter's struct, if it is stored there
};

/// Whether the function surely reads or writes what the parameter points to, on some path.
bool reaches_through(const Effects& effects, const clang::ParmVarDecl& pointer);

/// Of one translation unit, once it has been parsed.
class HandleFinder {
public:
  explicit HandleFinder(EffectFinder& effects) : effects_(effects) {}

  /// Those that it takes or hands out, and the memory that it hands out through a parameter.
  std::vector<FoundHandle> of(const clang::FunctionDecl& function);

private:
  void survey(const clang::DeclContext& scope);
  void survey(const clang::FunctionDecl& function);
  [[nodiscard]] std::string name_if_plain(clang::QualType type) const;
  [[nodiscard]] std::string name_if_opaque(clang::QualType type) const;
  [[nodiscard]] std::string name_of_struct(clang::QualType type) const;
  [[nodiscard]] std::string name_of_handle(clang::QualType type, bool may_be_plain) const;
  std::string table_of(const clang::FunctionDecl& function, const clang::ParmVarDecl* index);
  std::optional<FoundHandle> stored_through(const clang::ParmVarDecl& parameter,
                                            const clang::FunctionDecl& function);
  void add_fields_set_up(const clang::FunctionDecl& function, std::vector<FoundHandle>& found);

  EffectFinder& effects_;
  bool has_surveyed_ = false;
  // Integers and `void *` are only handles if they are in both of these, by their types' names.
  std::set<std::string> made_;     ///< some function gives one, and takes none first
  std::set<std::string> released_; ///< some function takes nothing else, and gives at most a status
  /// Arrays where a function that takes only a subscript changes that element.
  std::set<const clang::VarDecl*> tables_;
};

} // namespace tacit::instrumenter

// Describes each type once, for the runtime's walker.
#pragma once

#include "abi/observed_code.h"
#include "instrumenter/observe/roles.h"
#include "instrumenter/plan/union_tags.h"

#include <clang/AST/Type.h>

#include <set>

namespace tacit::instrumenter {

/// Whether an integer parameter selects options, whatever its type.
bool is_flags(const clang::ValueDecl& parameter);

class TypeTable {
public:
  TypeTable(const clang::ASTContext& context, const Settings& settings, const Roles& roles);

  /// Returns the index of the type's description. A type of which nothing is known has index 0.
  uint32_t add(clang::QualType type);
  /// Adds a group of members, and returns the index of the first. `declarations` has the
  /// declaration of each, or null.
  uint32_t add_members(std::vector<abi::Member> members,
                       llvm::ArrayRef<const clang::ValueDecl*> declarations);

  std::vector<abi::ObservedType> types;
  std::vector<abi::Member> members;
  std::vector<abi::UnionCase> union_cases;
  std::set<std::string> names;

private:
  abi::Name add_name(const std::string& name);
  abi::ObservedType describe(clang::QualType type);
  void describe_enumeration(const clang::EnumDecl& enumeration, abi::ObservedType& type);
  void describe_record(const clang::RecordDecl& record, abi::ObservedType& type);
  void describe_fields(const clang::RecordDecl& record, abi::ObservedType& type);
  void add_union_cases(const clang::FieldDecl& holder);
  bool describe_container(const clang::RecordDecl& record, abi::ObservedType& type);
  bool describe_stream(const clang::RecordDecl& record, abi::ObservedType& type);
  [[nodiscard]] bool shows(const clang::FieldDecl& field, bool is_own) const;

  const clang::ASTContext& context_;
  const Settings& settings_;
  const Roles& roles_;
  UnionTags tags_{settings_};
  llvm::DenseMap<const clang::Type*, uint32_t> numbers_;
};

} // namespace tacit::instrumenter

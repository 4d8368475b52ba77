// Finds the linked types of a file: those whose pointers can form a cycle, as a node's do, and
// those that point to such a type, as a container does.
#pragma once

#include "instrumenter/plan/field_uses.h"
#include "instrumenter/plan/linked_type.h"

#include <clang/AST/Type.h>

#include <optional>

namespace tacit::instrumenter {

/// Whether a field or a parameter points just past an array that the previous one begins, as `end`
/// does after `begin`. Such a pointer has no object behind it. The end of a list of nodes does.
bool ends_an_array(std::string_view name, clang::QualType type, clang::QualType previous);

class LinkedTypes {
public:
  explicit LinkedTypes(const Settings& settings) : settings_(settings) {}

  /// Null unless it is a linked type. The whole file must have been parsed.
  const LinkedType* find(clang::QualType type);
  /// The linked type that it points to, if it is a pointer, a smart pointer, or an array of those.
  const LinkedType* target_of_link(clang::QualType type);

private:
  /// A field that may link to a record, or else a number or a plain pointer.
  struct Member {
    LinkedType::Field field;
    const clang::FieldDecl* decl;
    const clang::RecordDecl* target = nullptr;
  };
  class MemberFinder;

  const FieldUses& uses_in(clang::ASTContext& context);
  const std::vector<Member>& members_of(const clang::RecordDecl& record);
  bool is_linked(const clang::RecordDecl* record);
  /// Appends each newly described type to `added`.
  const LinkedType& describe(const clang::RecordDecl& record, std::vector<LinkedType*>& added);

  const Settings& settings_;
  std::optional<FieldUses> uses_;
  std::map<const clang::RecordDecl*, std::vector<Member>> members_;
  std::map<const clang::RecordDecl*, bool> is_linked_;
  std::map<const clang::RecordDecl*, LinkedType> types_;
};

} // namespace tacit::instrumenter

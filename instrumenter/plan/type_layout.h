// What can be recorded of a type: a scalar's representation, and a record's visible fields.
#pragma once

#include "instrumenter/driver/settings.h"
#include "trace/model/schema.h"

#include <clang/AST/Decl.h>

#include <optional>

namespace tacit::instrumenter {

/// A variable of this type without a name, if the type is a scalar of at most 64 bits.
std::optional<trace::Variable> scalar_of(clang::QualType type, const clang::ASTContext& context);

/// 0 for a type whose size is not known here.
uint64_t bytes_of(clang::QualType type, const clang::ASTContext& context);

/// The definition of a struct or class. Null for a union, whose active member is not known.
const clang::RecordDecl* struct_of(clang::QualType type);

struct FieldPlace {
  std::string name;
  const clang::FieldDecl* decl;
  uint64_t bit_offset;
};

/// Includes the fields of bases and anonymous structs. A lambda's fields are its captures. For a
/// record of a system library, only the public ones.
std::vector<FieldPlace> fields_of(const clang::RecordDecl& record, const Settings& settings);

} // namespace tacit::instrumenter

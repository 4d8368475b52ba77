// What can be recorded of a type: a scalar's representation, and a record's visible fields.
#pragma once

#include "instrumenter/driver/settings.h"
#include "trace/model/schema.h"

#include <clang/AST/Decl.h>

#include <optional>

namespace tacit::instrumenter {

/// A nameless variable of this type, if it is a scalar of at most 64 bits.
std::optional<trace::Variable> scalar_of(clang::QualType type, const clang::ASTContext& context);

/// 0 for a type that has no size here.
uint64_t bytes_of(clang::QualType type, const clang::ASTContext& context);

/// The definition of a struct or class. A union has none: which member is live is not known.
const clang::RecordDecl* struct_of(clang::QualType type);

struct FieldPlace {
  std::string name;
  const clang::FieldDecl* decl;
  uint64_t bit_offset;
};

/// With those of bases and anonymous structs. A lambda's are its captures. Of a library's record,
/// only the public ones.
std::vector<FieldPlace> fields_of(const clang::RecordDecl& record, const Settings& settings);

} // namespace tacit::instrumenter

#include "instrumenter/plan/type_layout.h"

#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/outline.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>

namespace tacit::instrumenter {

using namespace trace;

namespace {

using namespace clang;

std::vector<Enumerator> enumerators_of(const EnumDecl& enumeration) {
  constexpr size_t max_enumerators = 256;
  std::vector<Enumerator> enumerators;
  const std::string scope = enumeration.isScoped() ? enumeration.getNameAsString() + "::" : "";
  for (const EnumConstantDecl* constant : enumeration.enumerators()) {
    const llvm::APSInt& value = constant->getInitVal();
    if (enumerators.size() < max_enumerators && value.isRepresentableByInt64()) {
      enumerators.push_back({scope + constant->getNameAsString(), value.getExtValue()});
    }
  }
  return enumerators;
}

std::vector<FieldPlace> captures_of(const CXXRecordDecl& lambda) {
  llvm::DenseMap<const ValueDecl*, FieldDecl*> captures;
  FieldDecl* self = nullptr;
  lambda.getCaptureFields(captures, self);
  std::vector<FieldPlace> fields;
  for (const auto& [variable, field] : captures) {
    fields.push_back(
        {variable->getNameAsString(), field, lambda.getASTContext().getFieldOffset(field)});
  }
  if (self != nullptr) {
    fields.push_back({"self", self, lambda.getASTContext().getFieldOffset(self)});
  }
  llvm::sort(fields, [](const FieldPlace& a, const FieldPlace& b) {
    return a.decl->getFieldIndex() < b.decl->getFieldIndex();
  });
  return fields;
}

void add_fields(const RecordDecl& record, uint64_t bit_offset, const Settings& settings,
                std::vector<FieldPlace>& fields) {
  const ASTRecordLayout& layout = record.getASTContext().getASTRecordLayout(&record);
  if (const auto* derived = dyn_cast<CXXRecordDecl>(&record)) {
    for (const CXXBaseSpecifier& specifier : derived->bases()) {
      const auto* base = cast_or_null<CXXRecordDecl>(struct_of(specifier.getType()));
      // Where a virtual base lies depends on the whole object. Its own methods record it.
      if (base != nullptr && !specifier.isVirtual() &&
          is_user_code(*base, settings) == is_user_code(record, settings)) {
        add_fields(*base,
                   bit_offset +
                       8 * static_cast<uint64_t>(layout.getBaseClassOffset(base).getQuantity()),
                   settings, fields);
      }
    }
  }
  for (const FieldDecl* field : record.fields()) {
    const uint64_t at = bit_offset + layout.getFieldOffset(field->getFieldIndex());
    const bool visible = is_user_code(record, settings) ||
                         (field->getAccess() != AS_private && field->getAccess() != AS_protected &&
                          !field->getName().starts_with("_"));
    if (const RecordDecl* inner = struct_of(field->getType());
        inner != nullptr && field->isAnonymousStructOrUnion()) {
      add_fields(*inner, at, settings, fields);
    } else if (visible && !field->getName().empty()) {
      for (FieldPlace& hidden : fields) {
        if (hidden.name == field->getName()) {
          hidden.name = hidden.decl->getParent()->getNameAsString() + "::" + hidden.name;
        }
      }
      fields.push_back({field->getNameAsString(), field, at});
    }
  }
}

} // namespace

uint64_t bytes_of(QualType type, const ASTContext& context) {
  if (type->isIncompleteType() || type->isFunctionType() || type->isSizelessType() ||
      type->isVariablyModifiedType() || type->isUndeducedType()) {
    return 0;
  }
  const auto bytes = static_cast<uint64_t>(context.getTypeSizeInChars(type).getQuantity());
  return bytes <= INT32_MAX ? bytes : 0;
}

std::optional<Variable> scalar_of(QualType type, const ASTContext& context) {
  type = type.getAtomicUnqualifiedType();
  const uint64_t bytes = bytes_of(type, context);
  if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8) {
    return std::nullopt;
  }
  Variable variable{.width = static_cast<uint8_t>(bytes), .bits = static_cast<uint8_t>(8 * bytes)};
  if (type->isPointerType()) {
    variable.kind = Kind::pointer;
  } else if (type->isRealFloatingType() && bytes >= sizeof(float)) {
    variable.kind = Kind::real;
  } else if (type->isIntegralOrEnumerationType()) {
    variable.is_signed = type->isSignedIntegerOrEnumerationType();
    variable.bits = static_cast<uint8_t>(context.getIntWidth(type));
    if (const auto* enumeration = type->getAs<EnumType>()) {
      variable.enumerators = enumerators_of(*enumeration->getDecl());
    }
    variable.kind = type->isBooleanType()                                  ? Kind::boolean
                    : !variable.enumerators.empty()                        ? Kind::enumeration
                    : context.hasSameUnqualifiedType(type, context.CharTy) ? Kind::character
                                                                           : Kind::integer;
  } else {
    return std::nullopt;
  }
  return variable;
}

const RecordDecl* struct_of(QualType type) {
  const RecordDecl* record = type->getAsRecordDecl();
  const RecordDecl* definition = record == nullptr ? nullptr : record->getDefinition();
  return definition == nullptr || definition->isUnion() || definition->isInvalidDecl() ? nullptr
                                                                                       : definition;
}

std::vector<FieldPlace> fields_of(const RecordDecl& record, const Settings& settings) {
  if (record.isLambda()) {
    return is_user_code(record, settings) ? captures_of(cast<CXXRecordDecl>(record))
                                          : std::vector<FieldPlace>{};
  }
  std::vector<FieldPlace> fields;
  // The compiler's own records, such as a va_list's, mean nothing to the program's author.
  if (!record.isImplicit()) {
    add_fields(record, 0, settings, fields);
  }
  return fields;
}

} // namespace tacit::instrumenter

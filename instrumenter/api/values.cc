#include "instrumenter/api/values.h"

#include "base/text.h"
#include "instrumenter/plan/lengths.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <fmt/core.h>

#include <span>

namespace tacit::instrumenter {
namespace {

using clang::QualType;
using trace::ApiValue;
using Kind = ApiValue::Kind;
using Passing = ApiValue::Passing;

const clang::ClassTemplateSpecializationDecl* standard_instance(QualType type) {
  const auto* record =
      llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return record != nullptr && record->isInStdNamespace() ? record : nullptr;
}

bool is_standard_string(QualType type) {
  const auto* record = standard_instance(type);
  return record != nullptr &&
         base::is_one_of(record->getName(), "basic_string basic_string_view") &&
         record->getTemplateArgs()[0].getAsType()->isCharType();
}

bool is_plain_number(QualType type) {
  return type->isIntegralOrEnumerationType() || type->isRealFloatingType();
}

/// A text has a terminator, so a size after it may well mean something else.
bool may_count_elements(const ApiValue& value, const ApiValue& array) {
  const bool is_size = value.type.ends_with("size_t") || value.bytes == sizeof(size_t);
  return value.kind == Kind::integer && value.bytes > 1 &&
         (names_a_length(value.name) || (is_size && value.name.empty()) ||
          (value.type.ends_with("size_t") && (array.type != "char" || !array.is_const)));
}

/// Bytes may be returned with their number in an output parameter.
void find_length_of_result(Prototype& prototype) {
  ApiValue& result = prototype.result;
  const auto length = std::ranges::find_if(prototype.parameters, [](const ApiValue& each) {
    return each.kind == Kind::array && !each.is_const && !each.is_text && !each.is_real &&
           each.length < 0 && names_a_length(each.name);
  });
  if ((result.is_text || result.kind == Kind::token) && result.passing == Passing::pointer &&
      length != prototype.parameters.end()) {
    result.kind = Kind::array;
    result.is_text = true;
    result.length = static_cast<int32_t>(length - prototype.parameters.begin());
  }
}

/// As qsort has them: a pointer to void, a number of elements, and the size of one, in either
/// order.
void find_element_size(std::span<ApiValue> parameters, int32_t first) {
  ApiValue& array = parameters[first];
  if (std::cmp_less(first + 2, parameters.size()) && array.length == first + 1 &&
      may_count_elements(parameters[first + 2], array)) {
    const bool is_size_first = has_word(parameters[first + 1].name, "size");
    if (is_size_first != has_word(parameters[first + 2].name, "size")) {
      array.type = "int";
      array.is_text = false;
      array.is_signed = true;
      array.length = first + (is_size_first ? 2 : 1);
      array.bytes = parameters[first + (is_size_first ? 1 : 2)].count = sizeof(int);
    }
  }
}

} // namespace

ValueDescriber::ValueDescriber(const clang::ASTContext& context) : context_(context) {
  for (const clang::Decl* decl : context.getTranslationUnitDecl()->decls()) {
    const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(decl);
    const QualType type = alias == nullptr ? QualType() : alias->getUnderlyingType();
    if (alias != nullptr && !context.getLangOpts().CPlusPlus && !type.hasQualifiers() &&
        type->getAsTagDecl() != nullptr && !alias->getName().starts_with("_")) {
      typedefs_.emplace(type.getCanonicalType().getTypePtr(), alias->getName());
    }
  }
}

std::string ValueDescriber::spell(QualType type) const {
  const QualType canonical = type.getCanonicalType();
  if (const auto found = typedefs_.find(canonical.getTypePtr());
      found != typedefs_.end() && !canonical.hasQualifiers()) {
    return found->second;
  }
  const auto* alias = type->getAs<clang::TypedefType>();
  const bool has_public_name =
      alias != nullptr && is_plain_number(type) && !type->isEnumeralType() &&
      !type.hasQualifiers() &&
      alias->getDecl()->getDeclContext()->getRedeclContext()->isTranslationUnit();
  if (has_public_name) {
    return alias->getDecl()->getName().str();
  }
  clang::PrintingPolicy policy = context_.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  std::string text = canonical.getAsString(policy);
  for (const std::string_view name : {"string_view", "string", "istream", "ostream"}) {
    const std::string whole = "std::basic_" + std::string(name) + "<char>";
    for (size_t at = 0; (at = text.find(whole, at)) != std::string::npos;) {
      text.replace(at, whole.size(), "std::" + std::string(name));
    }
  }
  return text == "_IO_FILE" ? "FILE" : text;
}

void ValueDescriber::describe_number(QualType type, ApiValue& value) {
  value.type = spell(type);
  value.bytes = static_cast<uint32_t>(context_.getTypeSizeInChars(type).getQuantity());
  value.is_signed = type->isSignedIntegerOrEnumerationType();
  value.is_real = type->isRealFloatingType();
  value.kind = value.bytes > sizeof(uint64_t) ? Kind::nothing
               : type->isBooleanType()        ? Kind::boolean
               : value.is_real                ? Kind::real
               : type->isEnumeralType()       ? Kind::enumeration
                                              : Kind::integer;
  if (type->isEnumeralType()) {
    met.emplace(value.type, type);
  }
}

void ValueDescriber::describe_record(QualType type, ApiValue& value) {
  value.type = spell(type);
  const bool is_input = value.passing == Passing::value || value.passing == Passing::moved ||
                        (value.passing == Passing::reference && value.is_const);
  if (const auto* record = standard_instance(type);
      is_input && record != nullptr && record->getName() == "function") {
    value = describe(context_.getPointerType(record->getTemplateArgs()[0].getAsType()), value.name);
    return;
  }
  value.kind = is_input && is_standard_string(type) ? Kind::string : Kind::object;
  if (!type->isIncompleteType() && !type->getAsRecordDecl()->isInvalidDecl()) {
    value.bytes = static_cast<uint32_t>(context_.getTypeSizeInChars(type).getQuantity());
  }
  if (value.kind == Kind::object) {
    met.emplace(value.type, type);
  }
}

/// Of a pointer or a reference.
void ValueDescriber::describe_target(QualType target, ApiValue& value) {
  value.is_const = target.isConstQualified();
  target = target.getUnqualifiedType();
  if (target->isRecordType()) {
    describe_record(target, value);
  } else if (target->isVoidType()) {
    value.kind = Kind::token;
    value.type = "void";
    value.bytes = 1;
  } else if (is_plain_number(target)) {
    describe_number(target, value);
    if (value.passing != Passing::pointer && (value.is_const || value.passing == Passing::moved)) {
      return; // as good as a value
    }
    value.kind = value.kind == Kind::nothing ? Kind::nothing : Kind::array;
    value.count = value.passing == Passing::pointer ? value.count : 1;
    value.is_text =
        value.passing == Passing::pointer && target->isAnyCharacterType() && value.bytes == 1;
  } else if (target->isPointerType() && value.passing == Passing::pointer && !value.is_const) {
    describe_target(target->getPointeeType(), value);
    const bool is_usable =
        value.passing == Passing::pointer && (value.kind == Kind::object || value.is_text);
    value.kind = is_usable ? value.kind : Kind::nothing;
    value.passing = Passing::output;
  }
}

ApiValue ValueDescriber::describe(QualType type, std::string name) {
  ApiValue value{.name = std::move(name)};
  if (type->isDependentType() || type->isUndeducedType()) {
    return value;
  }
  if (const auto* decayed = type->getAs<clang::DecayedType>()) {
    type = decayed->getOriginalType()->isArrayType() ? decayed->getOriginalType() : type;
  }
  if (const clang::ArrayType* array = context_.getAsArrayType(type)) {
    const auto* sized = llvm::dyn_cast<clang::ConstantArrayType>(array);
    value.count = sized == nullptr ? 0 : static_cast<uint32_t>(sized->getSize().getZExtValue());
    value.passing = Passing::pointer;
    describe_target(array->getElementType(), value);
  } else if (type->isFunctionPointerType()) {
    value.kind = type->getPointeeType()->isFunctionProtoType() ? Kind::callback : Kind::nothing;
    value.type = spell(type.getUnqualifiedType());
    met.emplace(value.type, type);
  } else if (type->isPointerType() || type->isReferenceType()) {
    value.passing = type->isPointerType()           ? Passing::pointer
                    : type->isLValueReferenceType() ? Passing::reference
                                                    : Passing::moved;
    describe_target(type->getPointeeType(), value);
  } else if (type->isRecordType()) {
    describe_record(type.getUnqualifiedType(), value);
  } else if (is_plain_number(type)) {
    describe_number(type.getUnqualifiedType(), value);
  }
  if (value.kind == Kind::nothing) {
    value.type = spell(type);
  }
  return value;
}

Prototype ValueDescriber::describe(const clang::FunctionDecl& function) {
  Prototype prototype;
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  const bool is_constructor = llvm::isa<clang::CXXConstructorDecl>(function);
  if (method != nullptr && method->isImplicitObjectMemberFunction()) {
    ApiValue object = describe(method->getThisType(), "this");
    object.passing = is_constructor                                  ? Passing::value
                     : method->getRefQualifier() == clang::RQ_RValue ? Passing::moved
                                                                     : Passing::reference;
    (is_constructor ? prototype.result : prototype.parameters.emplace_back()) = object;
  }
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    prototype.parameters.push_back(describe(parameter->getType(), parameter->getNameAsString()));
  }
  if (!is_constructor) {
    prototype.result = describe(function.getReturnType(), "");
  }
  find_lengths(prototype.parameters);
  find_length_of_result(prototype);
  return prototype;
}

void find_lengths(std::vector<ApiValue>& parameters) {
  const auto count = static_cast<int32_t>(parameters.size());
  const auto is_free_length = [&](int32_t index, const ApiValue& array) {
    return index >= 0 && index < count && may_count_elements(parameters[index], array) &&
           std::ranges::count(parameters, index, &ApiValue::length) == 0;
  };
  for (int32_t i = 0; i < count; ++i) {
    ApiValue& value = parameters[i];
    // With a count, it is an array of pointers, which no sequence can make.
    if (value.passing == Passing::output && i + 1 < count &&
        parameters[i + 1].kind == Kind::integer && names_only_a_length(parameters[i + 1].name)) {
      value = {.type = fmt::format("{} *[]", value.type)};
    }
    if ((value.kind != Kind::array && value.kind != Kind::token) ||
        value.passing != Passing::pointer || value.count != 0) {
      continue;
    }
    const auto named = std::ranges::find_if(parameters, [&](const ApiValue& each) {
      return each.kind == Kind::integer && !value.name.empty() &&
             names_length_of(each.name, value.name);
    });
    const bool is_last_array = value.kind == Kind::array && !value.is_text && i + 1 == count;
    value.length = named != parameters.end()      ? static_cast<int32_t>(named - parameters.begin())
                   : is_free_length(i + 1, value) ? i + 1
                   : is_last_array && value.is_const && is_free_length(i - 1, value) ? i - 1
                                                                                     : -1;
    if (value.kind == Kind::token && value.length >= 0) {
      value.kind = Kind::array;
      value.is_text = true;
      find_element_size(parameters, i);
    }
  }
}

uint64_t operation_id(const clang::FunctionDecl& function) {
  const clang::ASTContext& context = function.getASTContext();
  std::string text;
  llvm::raw_string_ostream out(text);
  function.getNameForDiagnostic(out, context.getPrintingPolicy(), /*Qualified=*/true);
  if (context.getLangOpts().CPlusPlus && !function.isExternC()) {
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      out << ',' << parameter->getType().getCanonicalType().getUnqualifiedType().getAsString();
    }
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
    out << (method != nullptr && method->isConst() ? " const" : "");
    out << (method != nullptr && method->getRefQualifier() == clang::RQ_RValue ? " &&" : "");
  }
  return base::hash_text(text);
}

} // namespace tacit::instrumenter

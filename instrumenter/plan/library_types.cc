#include "instrumenter/plan/library_types.h"

#include "base/text.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

namespace tacit::instrumenter {

using namespace base;

namespace {

using namespace clang;
using abi::Op;
using Form = LibraryType::Form;

/// A class is recognised by its fields, so a library with other fields is simply left out.
struct Recipe {
  std::string_view classes;
  Form form;
  Op op;
  StringRef field;
  StringRef other_field;
};

constexpr std::array<Recipe, 14> recipes{{
    {"basic_string", Form::sequence, Op::counted, "_M_p", "_M_string_length"},
    {"basic_string_view", Form::sequence, Op::counted, "_M_str", "_M_len"},
    {"vector", Form::sequence, Op::ranged, "_M_start", "_M_finish"},
    {"span", Form::sequence, Op::counted, "_M_ptr", "_M_extent_value"},
    {"span", Form::sequence, Op::fixed, "_M_ptr", "_M_ptr"},
    {"initializer_list", Form::sequence, Op::counted, "_M_array", "_M_len"},
    {"deque", Form::sequence, Op::deque_size, "_M_start", "_M_finish"},
    {"list", Form::sequence, Op::ring, "_M_next", "_M_size"},
    {"forward_list", Form::sequence, Op::linked, "_M_next", "_M_next"},
    {"map set multimap multiset", Form::sequence, Op::length, "_M_node_count", "_M_node_count"},
    {"unordered_map unordered_set unordered_multimap unordered_multiset", Form::sequence,
     Op::length, "_M_element_count", "_M_element_count"},
    {"optional", Form::optional, Op::engaged, "_M_payload", "_M_engaged"},
    {"unique_ptr", Form::pointer, Op::pointer, "_M_head_impl", "_M_head_impl"},
    {"shared_ptr", Form::pointer, Op::pointer, "_M_ptr", "_M_ptr"},
}};

struct Field {
  uint32_t offset;
  QualType type;
};

/// Looks through bases and members too. Of a unique_ptr's two `_M_head_impl`, the pointer is first.
std::optional<Field> find_field(const CXXRecordDecl* record, StringRef name) {
  if (record == nullptr || !record->hasDefinition() || record->isInvalidDecl()) {
    return std::nullopt;
  }
  const ASTContext& context = record->getASTContext();
  const ASTRecordLayout& layout = context.getASTRecordLayout(record);
  for (const FieldDecl* field : record->fields()) {
    const auto offset = static_cast<uint32_t>(layout.getFieldOffset(field->getFieldIndex()) / 8);
    if (field->getName() == name && !field->isZeroSize(context)) {
      return Field{offset, field->getType()};
    }
    const CXXRecordDecl* inner =
        record->isUnion() ? nullptr : field->getType()->getAsCXXRecordDecl();
    if (const std::optional<Field> found = find_field(inner, name)) {
      return Field{offset + found->offset, found->type};
    }
  }
  for (const CXXBaseSpecifier& specifier : llvm::reverse(record->bases())) {
    const CXXRecordDecl* base =
        specifier.isVirtual() ? nullptr : specifier.getType()->getAsCXXRecordDecl();
    if (const std::optional<Field> found = find_field(base, name)) {
      return Field{static_cast<uint32_t>(layout.getBaseClassOffset(base).getQuantity()) +
                       found->offset,
                   found->type};
    }
  }
  return std::nullopt;
}

std::optional<LibraryType> apply(const Recipe& recipe,
                                 const ClassTemplateSpecializationDecl& record) {
  const std::optional<Field> field = find_field(&record, recipe.field);
  const std::optional<Field> other = find_field(&record, recipe.other_field);
  if (!field || !other) {
    return std::nullopt;
  }
  const TemplateArgumentList& arguments = record.getTemplateArgs();
  LibraryType type{.form = recipe.form,
                   .element = arguments[0].getAsType(),
                   .op = recipe.op,
                   .offset = field->offset,
                   .other_offset = other->offset,
                   .is_string = record.getName().starts_with("basic_string"),
                   .is_view = is_one_of(record.getName(), "basic_string_view span")};
  if (recipe.op == Op::fixed) {
    type.count = static_cast<uint32_t>(arguments[1].getAsIntegral().getLimitedValue(UINT32_MAX));
  } else if (recipe.op == Op::ring || recipe.op == Op::linked) {
    type.node_header = recipe.op == Op::ring ? 2 * sizeof(void*) : sizeof(void*);
  } else if (recipe.op == Op::ranged && type.element->isBooleanType()) {
    type.op = Op::bit_size;
    return type;
  }
  const bool has_plain_pointer = field->type->isPointerType() || recipe.op == Op::length ||
                                 recipe.op == Op::deque_size || recipe.form == Form::optional;
  return has_plain_pointer ? std::optional(type) : std::nullopt;
}

} // namespace

std::optional<LibraryType> library_type(const RecordDecl& record) {
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
  if (instance == nullptr || !instance->isInStdNamespace() ||
      instance->getTemplateArgs().size() == 0 ||
      instance->getTemplateArgs()[0].getKind() != TemplateArgument::Type) {
    return std::nullopt;
  }
  const StringRef name = instance->getName();
  if (name == "atomic") {
    return LibraryType{.form = Form::wrapper,
                       .element = instance->getTemplateArgs()[0].getAsType()};
  }
  if (is_one_of(name, "array stack queue priority_queue")) {
    const std::optional<Field> inner = find_field(instance, name == "array" ? "_M_elems" : "c");
    return inner ? std::optional(LibraryType{
                       .form = Form::wrapper, .element = inner->type, .offset = inner->offset})
                 : std::nullopt;
  }
  for (const Recipe& recipe : recipes) {
    if (std::optional<LibraryType> type =
            is_one_of(name, recipe.classes) ? apply(recipe, *instance) : std::nullopt) {
      return type;
    }
  }
  return std::nullopt;
}

std::optional<QualType> pointer_in_iterator(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const std::optional<Field> field = record != nullptr && record->getName() == "__normal_iterator"
                                         ? find_field(record, "_M_current")
                                         : std::nullopt;
  return field && field->type->isPointerType() ? std::optional(field->type) : std::nullopt;
}

} // namespace tacit::instrumenter

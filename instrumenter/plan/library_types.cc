#include "instrumenter/plan/library_types.h"

#include "base/text.h"
#include "instrumenter/plan/type_layout.h"

#include <bit>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

namespace tacit::instrumenter {

using namespace base;

namespace {

using namespace clang;
using abi::Op;
using Form = LibraryType::Form;

using abi::Layout;

/// A class is recognised by its fields, so a library with other fields is simply not supported.
/// Each name is a list of alternatives, of which the first that exists is used.
struct ClassLayout {
  std::string_view classes;
  Form form;
  Op op;
  std::string_view field;
  std::string_view other_field;
  Layout layout = Layout::usual;
  uint32_t node_header = 0;
};

constexpr std::string_view trees = "map set multimap multiset";
constexpr std::string_view hash_tables =
    "unordered_map unordered_set unordered_multimap unordered_multiset";

constexpr auto class_layouts = std::to_array<ClassLayout>({
    {"basic_string", Form::sequence, Op::counted, "_M_p", "_M_string_length"},
    {"basic_string", Form::sequence, Op::counted, "_M_p", "_M_p", Layout::old_abi},
    {"basic_string", Form::sequence, Op::counted, "__r_ __rep_", "__r_ __rep_", Layout::libcxx},
    {"basic_string_view", Form::sequence, Op::counted, "_M_str __data_", "_M_len __size_"},
    {"vector", Form::sequence, Op::ranged, "_M_start __begin_", "_M_finish __end_"},
    {"vector", Form::sequence, Op::length, "__size_", "__size_"},
    {"span", Form::sequence, Op::counted, "_M_ptr __data_", "_M_extent_value __size_"},
    {"span", Form::sequence, Op::fixed, "_M_ptr __data_", "_M_ptr __data_"},
    {"initializer_list", Form::sequence, Op::counted, "_M_array __begin_", "_M_len __size_"},
    {"deque", Form::sequence, Op::deque, "_M_start", "_M_finish"},
    {"deque", Form::sequence, Op::deque, "__begin_", "__start_", Layout::libcxx},
    {"list", Form::sequence, Op::ring, "_M_next", "_M_size", Layout::usual, 16},
    {"list", Form::sequence, Op::linked, "_M_next", "_M_next", Layout::old_abi, 16},
    {"list", Form::sequence, Op::ring, "__next_", "__size_alloc_ __size_", Layout::libcxx, 16},
    {"forward_list", Form::sequence, Op::linked, "_M_next __next_", "_M_next __next_",
     Layout::usual, 8},
    {trees, Form::sequence, Op::tree, "_M_parent", "_M_node_count", Layout::usual, 32},
    {trees, Form::sequence, Op::tree, "__left_", "__pair3_ __size_", Layout::libcxx, 25},
    {hash_tables, Form::sequence, Op::hashed, "_M_nxt", "_M_element_count", Layout::usual, 8},
    {hash_tables, Form::sequence, Op::hashed, "__next_", "__p2_ __size_", Layout::libcxx, 16},
    {"optional", Form::optional, Op::engaged, "_M_payload __val_", "_M_engaged __engaged_"},
    {"variant", Form::variant, Op::scalar, "_M_index __index", "_M_index __index"},
    {"unique_ptr", Form::pointer, Op::pointer, "_M_head_impl __ptr_", "_M_head_impl __ptr_"},
    {"shared_ptr", Form::pointer, Op::pointer, "_M_ptr __ptr_", "_M_ptr __ptr_"},
});

struct Field {
  uint32_t offset;
  QualType type;
};

/// Looks at the record's own fields, then within those, then in its bases. Of a unique_ptr's two
/// `_M_head_impl`, the pointer is first.
std::optional<Field> find_field(const CXXRecordDecl* record, StringRef name) {
  if (record == nullptr || !record->hasDefinition() || record->isInvalidDecl()) {
    return std::nullopt;
  }
  const ASTContext& context = record->getASTContext();
  for (const NamedDecl* member : record->lookup(&context.Idents.get(name))) {
    const auto* field = dyn_cast<FieldDecl>(member);
    if (field != nullptr ? !field->isZeroSize(context) : isa<IndirectFieldDecl>(member)) {
      const auto* value = cast<ValueDecl>(member);
      return Field{static_cast<uint32_t>(context.getFieldOffset(value) / 8), value->getType()};
    }
  }
  for (const FieldDecl* field : record->fields()) {
    const CXXRecordDecl* inner =
        record->isUnion() ? nullptr : field->getType()->getAsCXXRecordDecl();
    if (const std::optional<Field> found = find_field(inner, name)) {
      return Field{static_cast<uint32_t>(context.getFieldOffset(field) / 8) + found->offset,
                   found->type};
    }
  }
  const ASTRecordLayout& layout = context.getASTRecordLayout(record);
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

/// Of a pair in which libc++ keeps a value beside its allocator or deleter, this gives the value.
std::optional<Field> find_any_field(const CXXRecordDecl* record, std::string_view names) {
  for (const std::string_view name : split(names, ' ')) {
    if (std::optional<Field> field = find_field(record, name)) {
      if (const auto* pair =
              dyn_cast_or_null<ClassTemplateSpecializationDecl>(field->type->getAsCXXRecordDecl());
          pair != nullptr && pair->getName() == "__compressed_pair") {
        field->type = pair->getTemplateArgs()[0].getAsType();
      }
      return field;
    }
  }
  return std::nullopt;
}

const TypeDecl* member_type(const RecordDecl& record, StringRef name) {
  return record.lookup(&record.getASTContext().Idents.get(name)).find_first<TypeDecl>();
}

/// libc++ has a second layout of strings, for those who build it with an unstable ABI.
bool has_text_first(const RecordDecl& string) {
  const auto* form = dyn_cast_or_null<RecordDecl>(member_type(string, "__long"));
  return form != nullptr && !form->field_empty() && form->field_begin()->getName() == "__data_";
}

void choose_elements(const RecordDecl& record, LibraryType& type) {
  const ASTContext& context = record.getASTContext();
  const QualType key = type.element;
  const std::optional<LibraryType> smart =
      struct_of(key) == nullptr ? std::nullopt : library_type(*struct_of(key));
  type.has_order = type.op == Op::tree
                       ? !key->isPointerType() && !(smart && smart->form == Form::pointer)
                       : key->isIntegralOrEnumerationType() && bytes_of(key, context) <= 8;
  const TypeDecl* element = member_type(record, "value_type");
  if (element == nullptr || bytes_of(context.getTypeDeclType(element), context) == 0) {
    type.op = Op::length;
    type.node_header = 0;
    return;
  }
  type.element = context.getTypeDeclType(element).getCanonicalType();
  if (type.op == Op::hashed && type.has_order) {
    type.count = std::bit_cast<uint32_t>(
        abi::Key{.offset = static_cast<uint16_t>(llvm::alignTo(
                     type.node_header, context.getTypeAlignInChars(type.element).getAsAlign())),
                 .width = static_cast<uint8_t>(bytes_of(key, context)),
                 .is_signed = key->isSignedIntegerOrEnumerationType()});
  }
}

std::optional<LibraryType> apply(const ClassLayout& class_layout,
                                 const ClassTemplateSpecializationDecl& record) {
  const std::optional<Field> field = find_any_field(&record, class_layout.field);
  const std::optional<Field> other = find_any_field(&record, class_layout.other_field);
  if (!field || !other) {
    return std::nullopt;
  }
  const TemplateArgumentList& arguments = record.getTemplateArgs();
  LibraryType type{.form = class_layout.form,
                   .element =
                       class_layout.form == Form::variant ? field->type : arguments[0].getAsType(),
                   .op = class_layout.op,
                   .layout = class_layout.layout,
                   .offset = field->offset,
                   .other_offset = other->offset,
                   .node_header = class_layout.node_header,
                   .is_string = record.getName().starts_with("basic_string"),
                   .is_view = is_one_of(record.getName(), "basic_string_view span")};
  if (class_layout.op == Op::fixed) {
    type.count = static_cast<uint32_t>(arguments[1].getAsIntegral().getLimitedValue(UINT32_MAX));
  } else if (class_layout.op == Op::tree || class_layout.op == Op::hashed) {
    choose_elements(record, type);
  } else if (class_layout.op == Op::ranged && type.element->isBooleanType()) {
    type.op = Op::bit_size;
    return type;
  } else if (type.is_string && class_layout.layout == Layout::libcxx) {
    return has_text_first(record) ? std::nullopt : std::optional(type);
  }
  const bool has_plain_pointer =
      field->type->isPointerType() ||
      is_among(type.op, {Op::length, Op::deque, Op::engaged, Op::scalar});
  return has_plain_pointer ? std::optional(type) : std::nullopt;
}

} // namespace

std::optional<LibraryType> library_container(const RecordDecl& record) {
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
  if (instance == nullptr || !instance->isInStdNamespace() ||
      instance->getTemplateArgs().size() == 0 ||
      (instance->getTemplateArgs()[0].getKind() != TemplateArgument::Type &&
       instance->getName() != "variant")) {
    return std::nullopt;
  }
  const StringRef name = instance->getName();
  if (name == "atomic") {
    return LibraryType{.form = Form::wrapper,
                       .element = instance->getTemplateArgs()[0].getAsType()};
  }
  if (is_one_of(name, "array stack queue priority_queue")) {
    const std::optional<Field> inner =
        find_any_field(instance, name == "array" ? "_M_elems __elems_" : "c");
    return inner ? std::optional(LibraryType{
                       .form = Form::wrapper, .element = inner->type, .offset = inner->offset})
                 : std::nullopt;
  }
  for (const ClassLayout& class_layout : class_layouts) {
    if (std::optional<LibraryType> type =
            is_one_of(name, class_layout.classes) ? apply(class_layout, *instance) : std::nullopt) {
      return type;
    }
  }
  return std::nullopt;
}

std::optional<LibraryType> library_type(const RecordDecl& record) {
  std::optional<LibraryType> type = library_container(record);
  if (type && !type->has_order) {
    type->op = Op::length;
    type->node_header = 0;
    type->element = cast<ClassTemplateSpecializationDecl>(record).getTemplateArgs()[0].getAsType();
  }
  return type;
}

std::optional<uint32_t> offset_of_field(const RecordDecl& record, std::string_view name) {
  const std::optional<Field> field = find_field(dyn_cast<CXXRecordDecl>(&record), name);
  return field ? std::optional(field->offset) : std::nullopt;
}

std::optional<QualType> pointer_in_iterator(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const std::optional<Field> field =
      record != nullptr && is_one_of(record->getName(), "__normal_iterator __wrap_iter")
          ? find_any_field(record, "_M_current __i_")
          : std::nullopt;
  return field && field->type->isPointerType() ? std::optional(field->type) : std::nullopt;
}

} // namespace tacit::instrumenter

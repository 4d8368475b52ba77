#include "instrumenter/observe/type_table.h"

#include "abi/observation_log.h"
#include "base/clang_versions.h"
#include "base/text.h"
#include "instrumenter/plan/lengths.h"
#include "instrumenter/plan/library_types.h"
#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/type_layout.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;
using abi::Member;
using abi::ObservedType;
using abi::Shape;

constexpr size_t max_enumerators = 1024;

std::string name_of_field(const FieldDecl& field) {
  return qualified_name_of_pattern(*field.getParent()) + "::" + field.getNameAsString();
}

/// An integer, or a pointer to one that a function fills in.
bool may_be_length(const ValueDecl* declaration) {
  if (declaration == nullptr) {
    return false;
  }
  QualType type = declaration->getType().getNonReferenceType();
  type = isa<ParmVarDecl>(declaration) && type->isPointerType() ? type->getPointeeType() : type;
  const auto* field = dyn_cast<FieldDecl>(declaration);
  return type->isIntegerType() && !type->isEnumeralType() && !type->isBooleanType() &&
         !type->isCharType() && (field == nullptr || !field->isBitField());
}

/// Which of its siblings says how many elements a pointer has.
uint16_t length_of(size_t pointer, ArrayRef<const ValueDecl*> siblings) {
  const auto find = [&](auto test) {
    const auto* found = llvm::find_if(siblings, [&](const ValueDecl* each) {
      return may_be_length(each) && each != siblings[pointer] && test(*each);
    });
    return found == siblings.end() ? Member::no_length
                                   : static_cast<uint16_t>(found - siblings.begin());
  };
  const ValueDecl* own = siblings[pointer];
  if (own == nullptr) { // a result
    return find([](const ValueDecl& each) {
      return !each.getType()->isIntegerType() &&
             (names_a_length(each.getName()) || names_a_length(each.getType().getAsString()));
    });
  }
  if (const uint16_t named = find(
          [&](const ValueDecl& each) { return names_length_of(each.getName(), own->getName()); });
      named != Member::no_length) {
    return named;
  }
  const ValueDecl* next = pointer + 1 < siblings.size() ? siblings[pointer + 1] : nullptr;
  const bool is_parameter = isa<ParmVarDecl>(own);
  return find([&](const ValueDecl& each) {
    const bool is_size = is_parameter && !is_flags(each) &&
                         names_a_length(each.getType().getAsString()) &&
                         (own->getType()->isVoidPointerType() ||
                          own->getType()->getPointeeType().isConstQualified());
    return (&each == next && (is_size || names_a_length(each.getName()))) ||
           (!is_parameter &&
            (names_a_collection(own->getName()) || own->getType()->isArrayType()) &&
            names_only_a_length(each.getName()));
  });
}

Shape shape_of(const LibraryType& type) {
  switch (type.op) {
  case abi::Op::counted:
    return type.layout == abi::Layout::usual     ? Shape::counted
           : type.layout == abi::Layout::old_abi ? Shape::old_string
                                                 : Shape::short_string;
  case abi::Op::ranged:
    return Shape::ranged;
  case abi::Op::bit_size:
    return Shape::bits;
  case abi::Op::ring:
    return Shape::list;
  case abi::Op::linked:
    return type.layout == abi::Layout::old_abi ? Shape::list : Shape::forward_list;
  case abi::Op::tree:
    return Shape::tree;
  case abi::Op::hashed:
    return Shape::hash_table;
  case abi::Op::deque:
    return Shape::deque;
  default:
    return Shape::unknown;
  }
}

/// A class of the C++ library that is only the sum of its parts, whatever their access.
bool is_value_class(const RecordDecl& record) {
  const StringRef name = record.getName();
  return record.getDeclContext()->isNamespace() &&
         (base::is_one_of(name, "pair complex duration time_point error_code path _Head_base") ||
          name.contains_insensitive("tuple") || name.contains("bitset"));
}

} // namespace

bool is_flags(const ValueDecl& parameter) {
  return parameter.getType()->isIntegerType() &&
         has_word(parameter.getName(), "flag flags options opts indent");
}

TypeTable::TypeTable(const ASTContext& context, const Settings& settings, const Roles& roles)
    : types(1), context_(context), settings_(settings), roles_(roles) {}

abi::Name TypeTable::add_name(const std::string& name) {
  names.insert(name);
  return abi::name_of(name);
}

uint32_t TypeTable::add(QualType type) {
  type = type.getCanonicalType();
  const auto [place, is_new] = numbers_.try_emplace(type.getTypePtr(), types.size());
  const uint32_t number = place->second;
  if (is_new) {
    types.emplace_back(); // it may lead back to itself
    const ObservedType description = describe(type);
    types[number] = description;
  }
  return number;
}

uint32_t TypeTable::add_members(std::vector<Member> added,
                                ArrayRef<const ValueDecl*> declarations) {
  for (size_t i = 0; i < added.size(); ++i) {
    const bool may_have_length =
        i < declarations.size() &&
        (declarations[i] == nullptr ? i + 1 == added.size()
                                    : declarations[i]->getType()->isPointerType() ||
                                          declarations[i]->getType()->isIncompleteArrayType());
    added[i].length = may_have_length ? length_of(i, declarations) : Member::no_length;
  }
  members.insert(members.end(), added.begin(), added.end());
  return static_cast<uint32_t>(members.size() - added.size());
}

ObservedType TypeTable::describe(QualType type) {
  ObservedType result{};
  if (const auto* atomic = type->getAs<AtomicType>()) {
    return describe(atomic->getValueType().getCanonicalType());
  }
  result.bytes =
      static_cast<uint32_t>(type->isReferenceType() ? sizeof(void*) : bytes_of(type, context_));
  const auto as_array = [&](QualType element, uint64_t count) {
    result.shape = Shape::array;
    result.element = add(element);
    result.count = static_cast<uint32_t>(count);
  };
  if (type->isPointerType() || type->isReferenceType()) {
    const QualType target = type->getPointeeType();
    result.shape = Shape::pointer;
    result.is_byte = target->isVoidType();
    result.is_read_only = target.isConstQualified();
    // A reference is to one element, where a pointer may be to many.
    result.count = type->isReferenceType() ? 1 : 0;
    result.element = add(target);
  } else if (const auto* record = type->getAsRecordDecl()) {
    describe_record(*record, result);
  } else if (const auto* flexible = context_.getAsIncompleteArrayType(type)) {
    as_array(flexible->getElementType(), 0);
  } else if (result.bytes == 0) {
    return result;
  } else if (const auto* enumeration = type->getAs<EnumType>()) {
    describe_enumeration(*enumeration->getDecl(), result);
  } else if (type->isIntegerType()) {
    result.shape = Shape::integer;
    result.is_signed = type->isSignedIntegerType();
    result.is_byte = result.bytes == 1 && !type->isBooleanType();
    result.is_text = type->isAnyCharacterType();
  } else if (type->isRealFloatingType() && result.bytes >= sizeof(float) &&
             !type->isFloat128Type()) {
    result.shape = Shape::real;
  } else if (const auto* array = context_.getAsConstantArrayType(type)) {
    as_array(array->getElementType(), array->getSize().getZExtValue());
  } else if (const auto* complex = type->getAs<ComplexType>()) {
    as_array(complex->getElementType(), 2);
  } else if (const auto* vector = type->getAs<VectorType>()) {
    as_array(vector->getElementType(), vector->getNumElements());
  }
  return result;
}

void TypeTable::describe_enumeration(const EnumDecl& enumeration, ObservedType& type) {
  std::vector<Member> enumerators;
  for (const EnumConstantDecl* each : enumeration.enumerators()) {
    if (enumerators.size() < max_enumerators && each->getInitVal().isRepresentableByInt64()) {
      enumerators.push_back({add_name(each->getNameAsString()),
                             static_cast<uint64_t>(each->getInitVal().getExtValue())});
    }
  }
  type.shape = enumerators.empty() ? Shape::integer : Shape::enumeration;
  type.is_byte = enumerators.empty() && type.bytes == 1; // std::byte
  type.is_signed = enumeration.getIntegerType()->isSignedIntegerType();
  type.member_count = static_cast<uint32_t>(enumerators.size());
  type.first_member = add_members(std::move(enumerators), {});
}

void TypeTable::describe_record(const RecordDecl& record, ObservedType& type) {
  if (record.getName() == "_IO_FILE") {
    type.shape = Shape::file;
    return;
  }
  const RecordDecl* definition = record.getDefinition();
  const bool is_own = roles_.is_own(definition != nullptr ? *definition : record);
  if (definition != nullptr && !definition->isInvalidDecl() && !is_own &&
      (describe_container(*definition, type) || describe_stream(*definition, type))) {
    return;
  }
  type.shape = Shape::record;
  type.name = abi::name_of(qualified_name(record));
  if (definition == nullptr || definition->isInvalidDecl()) {
    type.hides_state = true;
    return;
  }
  // A test's own record is plain data, as the system's are, and so is a nameless part of another.
  type.is_systems =
      !is_own || roles_.of(*definition) != abi::Role::library || !record.hasNameForLinkage();
  type.header = name_of_header(roles_.file_of(*definition));
  const auto* object = dyn_cast<CXXRecordDecl>(definition);
  type.is_trivial = object == nullptr || object->hasTrivialDestructor();
  type.shape = definition->isUnion() ? is_own ? Shape::raw : Shape::unknown : Shape::record;
  describe_fields(*definition, type);
}

bool TypeTable::shows(const FieldDecl& field, bool is_own) const {
  if (field.isZeroSize(context_) || (field.isBitField() && field.getIdentifier() == nullptr) ||
      settings_.excludes_field(field.getNameAsString())) {
    return false;
  }
  const RecordDecl& record = *field.getParent();
  if (record.isUnion() && !is_own) {
    return false;
  }
  const bool is_accessible = field.getAccess() == AS_public || field.getAccess() == AS_none;
  return is_own ? is_accessible
                : is_value_class(record) || (is_accessible && !field.getName().starts_with("_") &&
                                             !field.getType()->isPointerType());
}

void TypeTable::describe_fields(const RecordDecl& record, ObservedType& type) {
  const ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
  const bool is_own = roles_.is_own(record);
  std::vector<Member> fields;
  std::vector<const ValueDecl*> declarations;
  if (const auto* derived = dyn_cast<CXXRecordDecl>(&record)) {
    for (const CXXBaseSpecifier& specifier : derived->bases()) {
      const CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
      if (!specifier.isVirtual() && (specifier.getAccessSpecifier() == AS_public || !is_own) &&
          !base->isEmpty()) {
        const auto offset = static_cast<uint64_t>(layout.getBaseClassOffset(base).getQuantity());
        fields.push_back({0, 8 * offset, add(specifier.getType())});
        declarations.push_back(nullptr);
      }
    }
  }
  for (const FieldDecl* field : record.fields()) {
    if (!shows(*field, is_own)) {
      type.hides_state = true;
      continue;
    }
    const std::string name = name_of_field(*field);
    fields.push_back({.name = is_own ? add_name(name) : abi::name_of(name),
                      .place = layout.getFieldOffset(field->getFieldIndex()),
                      .type = add(field->getType()),
                      .bit_size = static_cast<uint8_t>(
                          field->isBitField() ? std::min(base::bit_width_of(*field), 56U) : 0)});
    declarations.push_back(field);
    if (is_own && field->getType()->isUnionType()) {
      add_union_cases(*field);
    }
  }
  type.member_count = static_cast<uint32_t>(fields.size());
  declarations.resize(record.isUnion() ? 0 : declarations.size());
  type.first_member = add_members(std::move(fields), declarations);
}

void TypeTable::add_union_cases(const FieldDecl& holder) {
  const auto name_of = [](const FieldDecl* each) { return abi::name_of(name_of_field(*each)); };
  for (const FieldDecl* member : holder.getType()->getAsRecordDecl()->fields()) {
    if (const std::optional<UnionTag> tag = tags_.tag_of(holder, *member)) {
      for (const int64_t value : tag->values) {
        union_cases.push_back(
            {name_of(&holder), name_of(tag->field), static_cast<uint64_t>(value), name_of(member)});
      }
    }
  }
}

bool TypeTable::describe_container(const RecordDecl& record, ObservedType& type) {
  const std::optional<LibraryType> container = library_container(record);
  if (!container) {
    return false;
  }
  using Form = LibraryType::Form;
  type.offset = container->offset;
  type.other = container->other_offset;
  type.is_libcxx = container->layout == abi::Layout::libcxx;
  QualType element = container->element;
  if (container->form == Form::variant) {
    std::vector<Member> alternatives;
    const auto& instance = cast<ClassTemplateSpecializationDecl>(record);
    for (const TemplateArgument& each : instance.getTemplateArgs()[0].pack_elements()) {
      alternatives.push_back({.type = add(each.getAsType())});
    }
    type.shape = Shape::variant;
    type.member_count = static_cast<uint32_t>(alternatives.size());
    type.first_member = add_members(std::move(alternatives), {});
    return true;
  }
  if (container->form == Form::pointer) {
    element = context_.getPointerType(context_.getBaseElementType(element));
  } else if (container->op == abi::Op::fixed) {
    element = context_.getPointerType(context_.getConstantArrayType(
        element, llvm::APInt(32, container->count), nullptr, ArraySizeModifier::Normal, 0));
  }
  type.shape = container->form == Form::optional ? Shape::optional
               : container->form != Form::sequence || container->op == abi::Op::fixed
                   ? Shape::wrapper
                   : shape_of(*container);
  if (container->op == abi::Op::length &&
      element->isBooleanType()) { // libc++ has the pointer first
    type.shape = container->form == Form::sequence ? Shape::bits : type.shape;
    type.offset = container->form == Form::sequence ? 0 : type.offset;
    type.is_libcxx = true;
  }
  if (container->node_header != 0 && bytes_of(element, context_) != 0) {
    type.count = static_cast<uint32_t>(
        llvm::alignTo(container->node_header, context_.getTypeAlignInChars(element).getAsAlign()));
  }
  type.is_unordered = !container->has_order;
  type.element = add(element);
  return true;
}

bool TypeTable::describe_stream(const RecordDecl& record, ObservedType& type) {
  const auto* stream = dyn_cast<ClassTemplateSpecializationDecl>(&record);
  if (stream == nullptr || !stream->isInStdNamespace() || stream->getNumVBases() != 1 ||
      !base::is_one_of(stream->getName(), "basic_ostream basic_iostream basic_ostringstream "
                                          "basic_stringstream")) {
    return false;
  }
  const RecordDecl& state = *stream->vbases_begin()->getType()->getAsRecordDecl();
  const std::optional<uint32_t> usual = offset_of_field(state, "_M_streambuf");
  type.shape = Shape::stream;
  type.is_libcxx = !usual;
  type.offset = usual ? *usual : offset_of_field(state, "__rdbuf_").value_or(0);
  type.element = add(stream->getTemplateArgs()[0].getAsType());
  return true;
}

} // namespace tacit::instrumenter

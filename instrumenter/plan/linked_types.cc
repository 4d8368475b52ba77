#include "instrumenter/plan/linked_types.h"

#include "base/clang_versions.h"
#include "instrumenter/plan/lengths.h"
#include "instrumenter/plan/library_types.h"
#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/outline.h"
#include "instrumenter/plan/path_walker.h"
#include "instrumenter/plan/type_layout.h"
#include "trace/model/measures.h"

#include <clang/AST/ASTContext.h>

namespace tacit::instrumenter {

using namespace trace;

namespace {

using namespace clang;
using abi::FieldKind;

constexpr size_t max_leading_fields = 32;
constexpr size_t max_value_fields = 24;
/// The elements of an array no longer than this, such as `child[2]`, are links like any other.
constexpr uint64_t max_named_elements = 4;

/// A pointer, or the one within a smart pointer.
struct PointerPlace {
  QualType target;
  uint32_t offset = 0;
};

std::optional<PointerPlace> pointer_in(QualType type) {
  type = type.getAtomicUnqualifiedType();
  if (type->isPointerType() || type->isReferenceType()) {
    return PointerPlace{type->getPointeeType()};
  }
  const RecordDecl* record = struct_of(type);
  const std::optional<LibraryType> library =
      record == nullptr ? std::nullopt : library_type(*record);
  return library && library->form == LibraryType::Form::pointer
             ? std::optional(PointerPlace{library->element, library->offset})
             : std::nullopt;
}

bool has_pointer_to(const RecordDecl& record, const RecordDecl& target) {
  return llvm::any_of(record.fields(), [&](const FieldDecl* field) {
    const std::optional<PointerPlace> pointer = pointer_in(field->getType());
    return pointer && struct_of(pointer->target) == &target;
  });
}

/// Whether it has a link to its own type, directly or in a nested struct.
bool is_a_node(const RecordDecl& record) {
  return has_pointer_to(record, record) ||
         llvm::any_of(record.fields(), [&](const FieldDecl* field) {
           const RecordDecl* part = struct_of(field->getType());
           return part != nullptr && (has_pointer_to(*part, record) || is_a_node(*part));
         });
}

/// Empty if it has none but its own name, as C++ types mostly do.
std::string first_typedef_of(const RecordDecl& record) {
  for (const Decl* each : record.getDeclContext()->decls()) {
    const auto* name = dyn_cast<TypedefNameDecl>(each);
    if (name != nullptr && struct_of(name->getUnderlyingType()) == &record) {
      return qualified_name(*name) == qualified_name(record) ? "" : qualified_name(*name);
    }
  }
  return "";
}

/// The end of what the runtime reads of it.
uint32_t end_of_field(const abi::FieldLayout& layout) {
  const uint32_t bytes = layout.bits != 0     ? (layout.first_bit + layout.bits + 7U) / 8
                         : layout.stride == 0 ? layout.width
                         : layout.kind == FieldKind::array ? 0
                                                           : sizeof(void*);
  return layout.offset + std::max(bytes, 1U);
}

} // namespace

bool ends_an_array(std::string_view name, QualType type, QualType previous) {
  const RecordDecl* element = type->isPointerType() ? struct_of(type->getPointeeType()) : nullptr;
  return element != nullptr && !previous.isNull() && previous->isPointerType() &&
         struct_of(previous->getPointeeType()) == element && names_an_end(name) &&
         !is_a_node(*element);
}

class LinkedTypes::MemberFinder {
public:
  MemberFinder(LinkedTypes& types, const RecordDecl& record)
      : types_(types), record_(record), context_(record.getASTContext()) {}

  std::vector<Member> find() {
    add_fields(record_, "", 0);
    return std::move(members_);
  }

private:
  [[nodiscard]] const RecordDecl* own_record(QualType type) const {
    const RecordDecl* record = struct_of(type);
    return record != nullptr && is_user_code(*record, types_.settings_) &&
                   !library_container(*record)
               ? record
               : nullptr;
  }

  void add_fields(const RecordDecl& record, const std::string& prefix, uint32_t offset) {
    QualType previous;
    bool is_past_array = false;
    for (const FieldPlace& place : fields_of(record, types_.settings_)) {
      const QualType type = place.decl->getType();
      // The end of an array's storage may follow the end of its elements.
      is_past_array =
          ends_an_array(place.name, type, previous) || (is_past_array && type == previous);
      previous = type;
      if (is_past_array || type.isVolatileQualified() || is_open_ended(*place.decl) ||
          types_.settings_.excludes_field(place.name)) {
        continue;
      }
      Member member{{.name = prefix + place.name}, place.decl};
      abi::FieldLayout& layout = member.field.layout;
      layout.offset = offset + static_cast<uint32_t>(place.bit_offset / 8);
      if (place.decl->isBitField()) {
        layout.first_bit = static_cast<uint8_t>(place.bit_offset % 8);
        layout.bits = static_cast<uint8_t>(std::min(base::bit_width_of(*place.decl), 64U));
      }
      add(std::move(member), type);
    }
  }

  void add(Member member, QualType type) {
    const RecordDecl* record = struct_of(type);
    if (const std::optional<PointerPlace> pointer = pointer_in(type)) {
      add_pointer(std::move(member), *pointer);
    } else if (const std::optional<Variable> scalar = scalar_of(type, context_)) {
      add_number(std::move(member), *scalar);
    } else if (const ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
      add_array(std::move(member), *array);
    } else if (own_record(type) != nullptr) {
      add_part(std::move(member), *record);
    } else if (const std::optional<LibraryType> library =
                   record == nullptr ? std::nullopt : library_type(*record);
               library && library->op == abi::Op::ranged) {
      member.field.layout.count = member.field.layout.offset + library->other_offset;
      member.field.layout.offset += library->offset;
      add_elements(std::move(member), FieldKind::range, library->element);
    }
  }

  void add_number(Member member, const Variable& scalar) {
    member.field.variable = scalar;
    member.field.layout.width = scalar.width;
    member.field.layout.kind = scalar.kind == Kind::real ? FieldKind::real
                               : scalar.is_signed        ? FieldKind::signed_integer
                                                         : FieldKind::unsigned_integer;
    members_.push_back(std::move(member));
  }

  void add_pointer(Member member, const PointerPlace& pointer) {
    member.field.layout.offset += pointer.offset;
    // One that is never subscripted may point into an object, as `&previous->next` does.
    if (const std::optional<PointerPlace> inner = pointer_in(pointer.target);
        inner && own_record(inner->target) != nullptr &&
        types_.uses_in(context_).subscripted.contains(member.decl)) {
      add_elements(std::move(member), FieldKind::block, pointer.target);
      return;
    }
    const bool is_end = types_.uses_in(context_).ends.contains(member.decl);
    member.target = is_end ? nullptr : own_record(pointer.target);
    member.field.variable.kind = Kind::pointer;
    member.field.layout.width = sizeof(void*);
    member.field.layout.kind = FieldKind::link;
    members_.push_back(std::move(member));
  }

  void add_array(Member member, const ConstantArrayType& array) {
    const QualType element = array.getElementType();
    const uint64_t count = array.getSize().getZExtValue();
    const std::optional<PointerPlace> pointer = pointer_in(element);
    if (count > max_named_elements || !pointer || own_record(pointer->target) == nullptr) {
      member.field.layout.count = static_cast<uint32_t>(count);
      add_elements(std::move(member), FieldKind::array, element);
      return;
    }
    for (uint64_t index = 0; index < count; ++index) {
      Member each = member;
      each.field.name += "[" + std::to_string(index) + "]";
      each.field.layout.offset += static_cast<uint32_t>(index * bytes_of(element, context_));
      add_pointer(std::move(each), *pointer);
    }
  }

  void add_elements(Member member, FieldKind kind, QualType element) {
    const std::optional<PointerPlace> pointer = pointer_in(element);
    member.target = own_record(pointer ? pointer->target : element);
    member.field.layout.kind = kind;
    member.field.layout.width = pointer ? sizeof(void*) : 0;
    member.field.layout.stride = static_cast<uint32_t>(bytes_of(element, context_));
    if (member.target != nullptr && (!pointer || pointer->offset == 0)) {
      members_.push_back(std::move(member));
    }
  }

  /// A struct that only bundles this type's links, as those of <sys/queue.h> do, is no object.
  void add_part(Member member, const RecordDecl& part) {
    if (!part.hasNameForLinkage() || has_pointer_to(part, record_)) {
      add_fields(part, member.field.name + ".", member.field.layout.offset);
      return;
    }
    member.target = &part;
    member.field.layout.kind = FieldKind::part;
    members_.push_back(std::move(member));
  }

  LinkedTypes& types_;
  const RecordDecl& record_;
  ASTContext& context_;
  std::vector<Member> members_;
};

const FieldUses& LinkedTypes::uses_in(ASTContext& context) {
  return uses_ ? *uses_ : uses_.emplace(field_uses_in(context, settings_));
}

const std::vector<LinkedTypes::Member>& LinkedTypes::members_of(const RecordDecl& record) {
  const auto [entry, is_new] = members_.try_emplace(&record);
  if (is_new) {
    entry->second = MemberFinder(*this, record).find();
  }
  return entry->second;
}

bool LinkedTypes::is_linked(const RecordDecl* record) {
  if (record == nullptr || record->isLambda() || record->isDependentType() ||
      !record->hasNameForLinkage() || !is_user_code(*record, settings_)) {
    return false;
  }
  // Meeting a record again while it is still being examined means that there is a cycle.
  const auto [entry, is_new] = is_linked_.try_emplace(record, true);
  if (is_new) {
    entry->second = llvm::any_of(members_of(*record),
                                 [&](const Member& each) { return is_linked(each.target); });
  }
  return entry->second;
}

const LinkedType& LinkedTypes::describe(const RecordDecl& record, std::vector<LinkedType*>& added) {
  const auto [entry, is_new] = types_.try_emplace(&record);
  LinkedType& type = entry->second;
  if (!is_new) {
    return type;
  }
  added.push_back(&type);
  type.name = qualified_name(record);
  type.schema = {.signature = type.name,
                 .file = file_of(record),
                 .probes = {{PointKind::object, std::string(walk_label)}},
                 .objects = {{.type = type.name, .alias = first_typedef_of(record)}},
                 .footprint = {.is_known = true}};
  const FieldUses& uses = uses_in(record.getASTContext());
  size_t leading = 0;
  size_t values = 0;
  for (auto [field, decl, target] : members_of(record)) {
    if (is_linked(target)) {
      field.target = &describe(*target, added);
    } else if (field.layout.kind == FieldKind::link) {
      field.layout.kind = FieldKind::pointer;
    } else if (target != nullptr) {
      continue;
    }
    const bool is_integer = field.target == nullptr && field.variable.kind == Kind::integer;
    field.is_key =
        uses.keys.contains(decl) &&
        (is_integer || base::is_among(field.variable.kind, {Kind::real, Kind::character}));
    field.is_counter = uses.counters.contains(decl) && is_integer;
    if (field.target != nullptr ? ++leading <= max_leading_fields : ++values <= max_value_fields) {
      type.bytes = std::max(type.bytes, end_of_field(field.layout));
      type.fields.push_back(std::move(field));
    }
  }
  return type;
}

const LinkedType* LinkedTypes::find(QualType type) {
  const RecordDecl* record = struct_of(type);
  if (!is_linked(record)) {
    return nullptr;
  }
  std::vector<LinkedType*> added;
  const LinkedType& found = describe(*record, added);
  for (LinkedType* each : added) {
    plan_samples(*each);
  }
  return &found;
}

const LinkedType* LinkedTypes::target_of_link(QualType type) {
  const std::optional<PointerPlace> pointer =
      pointer_in(QualType(type->getBaseElementTypeUnsafe(), 0));
  return pointer ? find(pointer->target) : nullptr;
}

} // namespace tacit::instrumenter

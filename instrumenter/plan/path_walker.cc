// The walk is breadth first over types. Following a pointer takes a step that sets a new register,
// and each scalar or sequence that is found takes a step that reads it from a register plus an
// offset. pointers.cc decides whether a pointer leads to one object or to a sequence. Limits on
// depth, registers and variables keep a probe small.
#include "instrumenter/plan/path_walker.h"

#include "base/clang_versions.h"
#include "instrumenter/plan/lengths.h"
#include "instrumenter/plan/library_types.h"
#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/type_layout.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include <cassert>

namespace tacit::instrumenter {

using namespace trace;

namespace {

using namespace clang;
using abi::Op;
using abi::Step;
using Move = Path::Move;

constexpr size_t max_variables = 240;
/// For one root, up to the fields behind its first pointer.
constexpr size_t max_near_variables = 64;
constexpr size_t max_far_variables = 40; ///< for one root, when further pointers are followed
constexpr size_t max_element_fields = 6;

uint8_t flags_for(const Variable& variable) {
  return abi::may_be_painted | (variable.kind == Kind::boolean ? abi::is_boolean : 0) |
         (variable.is_signed ? abi::is_signed : 0);
}

ProbedObject through(const ProbedObject& pointer) {
  ProbedObject inner = pointer;
  inner.parent = pointer.path;
  inner.by_value = false;
  inner.read_only = pointer.type->getPointeeType().isConstQualified();
  return inner;
}

} // namespace

bool is_open_ended(const FieldDecl& field) {
  const auto* array = dyn_cast_or_null<ConstantArrayType>(field.getType()->getAsArrayTypeUnsafe());
  return field.getType()->isIncompleteArrayType() ||
         (array != nullptr && array->getSize().ule(1) && !field.getParent()->isInStdNamespace() &&
          std::next(field.getParent()->field_begin(), field.getFieldIndex() + 1) ==
              field.getParent()->field_end());
}

void enter_field(ProbedObject& object, const FieldDecl& field, uint64_t bit_offset) {
  object.own_name = field.getName();
  object.prefix.reset();
  object.type = field.getType();
  object.term = {&field};
  object.offset += static_cast<uint32_t>(bit_offset / 8);
  object.is_field = true;

  object.is_private = object.is_private || field.getAccess() == AS_private ||
                      field.getAccess() == AS_protected || is_in_main_file(field);
  object.declared_size = 0;
  object.read_only = (object.read_only && !field.isMutable()) || object.type.isConstQualified();
  if (field.isBitField()) {
    object.first_bit = static_cast<uint8_t>(bit_offset % 8);
    object.bit_count = static_cast<uint8_t>(std::min(base::bit_width_of(field), 64U));
  }
}

void PathWalker::emit(const ProbedObject& value, Variable variable, Step step) {
  if (variables_ >= limit_) {
    return;
  }
  ++variables_;
  variable.origin = value.origin;
  variable.by_value = value.by_value;
  variable.read_only = value.read_only;
  variable.is_private = value.is_private;
  variable.parent = value.parent;
  step.base = value.base;
  step.offset += value.offset;
  readings_.push_back({step, std::move(variable), value.may_be_unused, value.term.decl});
}

std::optional<ProbedObject> PathWalker::follow(const ProbedObject& holder, QualType target) {
  uint64_t bytes = bytes_of(target, context_);
  if (const RecordDecl* record = struct_of(target)) {
    for (const FieldDecl* field : record->fields()) {
      bytes = is_open_ended(*field) ? context_.getFieldOffset(field) / 8 : bytes;
    }
  }
  if (bytes == 0 || registers_ == abi::register_count) {
    return std::nullopt;
  }
  ProbedObject inner = holder;
  inner.type = target;
  inner.base = static_cast<uint8_t>(registers_++);
  inner.offset = 0;
  readings_.push_back({{.op = Op::follow,
                        .base = holder.base,
                        .target = inner.base,
                        .offset = holder.offset,
                        .stride = static_cast<uint32_t>(bytes)},
                       std::nullopt});
  return inner;
}

void PathWalker::bound_by(const ProbedObject& bound, Step& step) const {
  step.other_base = bound.base;
  step.other_offset = bound.offset;
  step.other_width = static_cast<uint8_t>(std::min<uint64_t>(bytes_of(bound.type, context_), 8));
  step.flags |= bound.type->isSignedIntegerType() ? abi::other_is_signed : 0;
}

std::optional<ProbedObject> PathWalker::follow_element(const ProbedObject& holder, QualType target,
                                                       const ProbedObject* index, int64_t offset,
                                                       uint32_t count, abi::Layout layout) {
  std::optional<ProbedObject> inner = follow(holder, target);
  if (inner) {
    Step& step = readings_.back().step;
    step.op = Op::element;
    step.stride = static_cast<uint32_t>(bytes_of(target, context_));
    step.element_offset = static_cast<uint32_t>(offset);
    step.count = count;
    step.layout = layout;
    if (index != nullptr) {
      bound_by(*index, step);
    }
  }
  return inner;
}

std::optional<ProbedObject> PathWalker::guard_by_tag(ProbedObject object, uint64_t offset,
                                                     uint64_t bytes,
                                                     const std::set<int64_t>& values) {
  assert(!values.empty() && "a member is used under some value of its tag");
  const int64_t least = *values.begin();
  if (least < 0 || least > UINT32_MAX || *values.rbegin() - least >= 64 ||
      bytes > sizeof(uint64_t) || registers_ == abi::register_count) {
    return std::nullopt;
  }
  uint64_t tags = 0;
  for (const int64_t value : values) {
    tags |= uint64_t{1} << (value - least);
  }
  const auto target = static_cast<uint8_t>(registers_++);
  readings_.push_back({{.op = Op::tagged,
                        .base = std::exchange(object.base, target),
                        .target = target,
                        .width = static_cast<uint8_t>(bytes),
                        .offset = static_cast<uint32_t>(offset),
                        .stride = static_cast<uint32_t>(tags),
                        .element_offset = static_cast<uint32_t>(least),
                        .count = static_cast<uint32_t>(tags >> 32U)},
                       std::nullopt});
  return object;
}

void PathWalker::go_back(size_t mark) {
  assert(std::ranges::none_of(std::span(readings_).subspan(mark),
                              [](const Reading& each) { return each.variable.has_value(); }) &&
         "only steps that set a register can be taken back");
  registers_ -= static_cast<unsigned>(readings_.size() - mark);
  readings_.resize(mark);
}

void PathWalker::add_touched(const ProbedObject& value) {
  limit_ = variables_ + 2;
  add(value, {});
  // A text's elements are bytes, so one of them is too.
  if (Reading& last = readings_.back(); last.variable && last.variable->kind == Kind::character &&
                                        last.variable->path.ends_with(Move::subscript)) {
    last.variable->is_signed = false;
    last.step.flags &= static_cast<uint8_t>(~abi::is_signed);
  }
}

void PathWalker::add_trailing(const ProbedObject& pointer, const FieldDecl& array, const Path& path,
                              const ProbedObject* length) {
  const QualType element = context_.getBaseElementType(array.getType());
  const bool is_char = context_.hasSameUnqualifiedType(element, context_.CharTy);
  Step step{.op = length != nullptr ? Op::counted : Op::extent,
            .flags = static_cast<uint8_t>(abi::is_trailing | (is_char ? abi::is_text : 0) |
                                          (is_char && length == nullptr ? abi::ends_at_nul : 0)),
            .count = static_cast<uint32_t>(context_.getFieldOffset(&array) / 8)};
  if (length != nullptr) {
    bound_by(*length, step);
  }
  ProbedObject owner = through(pointer);
  owner.term = {&array};
  limit_ = variables_ + 1 + max_element_fields;
  add_sequence(owner, path, element, step, length != nullptr ? length->path : Path());
}

void PathWalker::add_variadic(const ProbedObject& end, const ProbedObject& count, uint32_t most) {
  Step step{.op = Op::variadic, .count = most};
  bound_by(count, step);
  limit_ = variables_ + 1;
  add_sequence(end, end.path.then(Move::elements), end.type, step, count.path);
  readings_.back().step.stride = sizeof(uint64_t);
}

/// A `long double` is rounded to a double. A 128-bit integer is missing unless 64 bits hold it.
void PathWalker::add_wide_scalar(const ProbedObject& value) {
  const bool is_real = value.type->isRealFloatingType();
  emit(value,
       {.path = value.path,
        .kind = is_real ? Kind::real : Kind::integer,
        .is_signed = !value.type->isUnsignedIntegerType(),
        .touches = arithmetic_uses_of(value.term),
        .group = groups_.near.group(value.term),
        .own_group = groups_.own.group(value.term)},
       {.op = is_real ? Op::long_real : Op::long_integer,
        .flags = static_cast<uint8_t>(value.type->isUnsignedIntegerType() ? 0 : abi::is_signed),
        .width = sizeof(uint64_t)});
}

void PathWalker::add_address(const ProbedObject& holder, const Path& path) {
  readings_.push_back({{.op = Op::pointer, .base = holder.base, .offset = holder.offset},
                       Variable{.path = path,
                                .kind = Kind::pointer,
                                .origin = holder.origin,
                                .by_value = true,
                                .hidden = true}});
}

void PathWalker::add_handle(const ProbedObject& holder, const Path& path) {
  Variable variable = scalar_of(holder.type, context_).value_or(Variable());
  variable.path = path;
  variable.origin = Origin::result;
  variable.hidden = true;
  readings_.push_back({{.op = variable.kind == Kind::pointer ? Op::pointer : Op::scalar,
                        .flags = flags_for(variable),
                        .base = holder.base,
                        .width = variable.width,
                        .offset = holder.offset},
                       variable});
}

void PathWalker::add_roots(std::span<const ProbedObject> roots) {
  for (const ProbedObject& root : roots) {
    const size_t first = variables_;
    // However many came before it, a root's own value is recorded.
    limit_ = std::max(first + 1, std::min(first + max_near_variables, max_variables));
    add(root, roots);
    for (; !pending_.empty(); pending_.pop_front()) {
      const ProbedObject& pointer = pending_.front();
      if (pointer.depth + 1 < settings_.depth) {
        limit_ = std::min(limit_, first + max_far_variables);
      }
      const std::optional<ProbedObject> inner =
          variables_ < limit_ ? follow(pointer, pointer.type) : std::nullopt;
      if (inner) {
        add(*inner, {});
      }
    }
  }
}

void PathWalker::add(const ProbedObject& value, std::span<const ProbedObject> siblings) {
  if (value.type.isVolatileQualified() || variables_ >= limit_) {
    return;
  }
  if (value.type->isReferenceType()) {
    if (value.depth > 0) {
      ProbedObject inner = through(value);
      inner.type = value.type.getNonReferenceType();
      inner.parent = value.parent;
      inner.depth -= 1;
      pending_.push_back(inner);
    }
  } else if (const std::optional<Variable> scalar = scalar_of(value.type, context_)) {
    add_scalar(value, *scalar);
    if (value.type->isPointerType()) {
      add_distance(value, siblings);
      add_pointee(value, siblings);
    }
  } else if (value.bit_count == 0 && (value.type->isSpecificBuiltinType(BuiltinType::LongDouble) ||
                                      value.type->isSpecificBuiltinType(BuiltinType::Int128) ||
                                      value.type->isSpecificBuiltinType(BuiltinType::UInt128))) {
    add_wide_scalar(value);
  } else if (const ConstantArrayType* array = context_.getAsConstantArrayType(value.type)) {
    add_array(value, *array);
  } else if (const RecordDecl* record = struct_of(value.type)) {
    if (const std::optional<LibraryType> library = library_type(*record)) {
      add_library_value(value, *library);
    } else {
      add_fields(value, *record);
    }
  }
}

uint8_t PathWalker::arithmetic_uses_of(const AbstractValue& term) {
  return (groups_.near.has_use(term, masked) ? as_bits : 0) |
         (groups_.near.has_use(term, scaled) ? in_steps : 0);
}

void PathWalker::add_scalar(const ProbedObject& value, Variable variable) {
  variable.path = value.path;
  variable.group = groups_.near.group(value.term);
  variable.touches = arithmetic_uses_of(value.term);
  variable.own_group = groups_.own.group(value.term);
  Step step{.op = variable.kind == Kind::pointer ? Op::pointer : Op::scalar,
            .flags = flags_for(variable),
            .width = variable.width};
  const bool was_passed = value.origin == Origin::parameter || value.origin == Origin::result;
  if (was_passed && value.base == 0 && !value.is_field && variable.width < sizeof(int)) {
    step.flags &= static_cast<uint8_t>(~abi::may_be_painted); // more likely a true value
  }
  if (value.bit_count != 0 ||
      (variable.bits < 8 * variable.width && variable.kind != Kind::boolean)) {
    variable.bits = value.bit_count != 0 ? std::min(value.bit_count, variable.bits) : variable.bits;
    step.op = Op::bits;
    step.stride = value.first_bit;
    step.count = variable.bits;
  }
  emit(value, std::move(variable), step);
}

void PathWalker::add_distance(const ProbedObject& end, std::span<const ProbedObject> siblings) {
  const QualType target = end.type->getPointeeType();
  const uint64_t stride = bytes_of(target, context_);
  if (!names_an_end(end.own_name) || stride == 0 || siblings.empty() || &end == siblings.data() ||
      struct_of(target) != nullptr) {
    return;
  }
  const ProbedObject& from = *(&end - 1);
  if (from.type->isPointerType() &&
      context_.hasSameUnqualifiedType(from.type->getPointeeType(), target)) {
    emit(from,
         {.path = Path::distance(from.path, end.path),
          .group = groups_.near.group(from.term.index())},
         {.op = Op::distance,
          .other_base = end.base,
          .other_width = sizeof(void*),
          .other_offset = end.offset,
          .stride = static_cast<uint32_t>(stride)});
  }
}

void PathWalker::add_pointee(const ProbedObject& pointer, std::span<const ProbedObject> siblings) {
  const QualType target = pointer.type->getPointeeType();
  const Pointee pointee =
      bytes_of(target, context_) == 0 ? Pointee{} : pointee_of(pointer, siblings, evidence_);
  if (pointee.form == Pointee::Form::unread) {
    return;
  }
  if (pointee.form == Pointee::Form::single) {
    add_single(pointer, target);
    return;
  }
  const bool is_char = context_.hasSameUnqualifiedType(target, context_.CharTy);
  Step step{.op = pointee.form == Pointee::Form::counted  ? Op::counted
                  : pointee.form == Pointee::Form::ranged ? Op::ranged
                  : pointee.form == Pointee::Form::fixed  ? Op::fixed
                                                          : Op::extent,
            .flags = static_cast<uint8_t>(is_char ? abi::is_text : 0),
            .count = pointer.declared_size};
  // The length that comes with a buffer to be filled is its capacity.
  const bool is_buffer_to_fill = is_char && pointee.form == Pointee::Form::counted &&
                                 !target.isConstQualified() && !pointer.is_field;
  if (pointee.form == Pointee::Form::string || is_buffer_to_fill) {
    step.flags |= abi::ends_at_nul;
  }
  // Nothing shows that a field is indexed, and it may point to one member of another object.
  if (pointee.form == Pointee::Form::extent && pointer.is_field) {
    step.flags |= abi::whole_block;
  }
  Path length;
  if (const ProbedObject* bound = pointee.bound) {
    bound_by(*bound, step);
    if ((step.flags & abi::ends_at_nul) == 0) {
      length = step.op == Op::counted ? bound->path : Path::distance(pointer.path, bound->path);
    }
  }
  add_sequence(through(pointer), pointer.path.then(Move::elements), target, step, length);
}

void PathWalker::add_single(const ProbedObject& pointer, QualType target) {
  ProbedObject inner = through(pointer);
  inner.path = pointer.path.then(Move::target);
  inner.own_name = "";
  inner.prefix = pointer.path.then(Move::arrow);
  inner.type = target;
  inner.term = pointer.term.element();
  inner.depth -= 1;
  pending_.push_back(inner);
  if (const RecordDecl* record = struct_of(target);
      record != nullptr && !names_a_successor(pointer.own_name)) {
    add_list(pointer, *record);
  }
}

void PathWalker::add_list(const ProbedObject& pointer, const RecordDecl& node) {
  // Of several links, a plain `next` is the main one.
  std::vector<FieldPlace> fields = fields_of(node, settings_);
  std::ranges::sort(fields, {}, [](const FieldPlace& each) {
    return std::pair(each.name.size(), each.bit_offset);
  });
  for (const FieldPlace& field : fields) {
    QualType link = field.decl->getType();
    const std::optional<LibraryType> smart =
        struct_of(link) == nullptr ? std::nullopt : library_type(*struct_of(link));
    const bool is_smart = smart && smart->form == LibraryType::Form::pointer;
    link = is_smart ? smart->element : link->getPointeeType();
    if (!link.isNull() && struct_of(link) == &node && names_a_successor(field.name)) {
      add_sequence(through(pointer), pointer.path.then(Move::chain, field.name), link,
                   {.op = Op::linked,
                    .other_offset = static_cast<uint32_t>(field.bit_offset / 8) +
                                    (is_smart ? smart->offset : 0)});
      return;
    }
  }
}

void PathWalker::add_array(const ProbedObject& value, const ConstantArrayType& array) {
  const QualType element = context_.getBaseElementType(value.type);
  const bool is_char = context_.hasSameUnqualifiedType(array.getElementType(), context_.CharTy);
  add_sequence(value, value.path.then(Move::elements), element,
               {.op = Op::array,
                .flags = static_cast<uint8_t>(is_char ? abi::is_text | abi::ends_at_nul : 0),
                .count = static_cast<uint32_t>(context_.getConstantArrayElementCount(&array))});
}

void PathWalker::add_sequence(const ProbedObject& owner, const Path& path, QualType element,
                              Step step, const Path& length) {
  const uint64_t bytes = bytes_of(element, context_);
  if (bytes == 0 || element.isVolatileQualified()) {
    return;
  }
  const bool has_elements = step.op != Op::length && step.op != Op::bit_size;
  const std::optional<Variable> scalar = has_elements ? scalar_of(element, context_) : std::nullopt;
  Variable variable = scalar.value_or(Variable{.kind = Kind::opaque, .width = 0});
  variable.path = path;
  variable.shape = (step.flags & abi::is_text) != 0 ? Shape::text : Shape::sequence;
  variable.group = groups_.near.group(owner.term.element());
  variable.size_group = groups_.near.group(owner.term.index());
  variable.length = length;
  if ((step.op == Op::array || step.op == Op::fixed) && (step.flags & abi::ends_at_nul) == 0) {
    variable.fixed_size = step.count;
  }
  step.width = variable.width;
  step.flags |= flags_for(variable);
  step.stride = step.element_offset + static_cast<uint32_t>(bytes);
  emit(owner, variable, step);
  if (has_elements && !scalar) {
    add_element_fields(owner, variable, element, step);
  }
}

void PathWalker::add_element_fields(const ProbedObject& owner, const Variable& whole,
                                    QualType element, Step step) {
  const RecordDecl* record = struct_of(element);
  if (record == nullptr || library_type(*record)) {
    return;
  }
  size_t count = 0;
  const uint32_t header = step.element_offset;
  for (const FieldPlace& field : fields_of(*record, settings_)) {
    std::optional<Variable> variable = scalar_of(field.decl->getType(), context_);
    const bool is_link = step.op == Op::linked && field.decl->getType()->isPointerType();
    if (!variable || is_link || field.decl->isBitField() ||
        field.decl->getType().isVolatileQualified() || ++count > max_element_fields) {
      continue;
    }
    variable->path = whole.path.then(Move::field, field.name);
    variable->shape = Shape::sequence;
    variable->group = groups_.near.group({field.decl});
    variable->size_group = whole.size_group;
    variable->fixed_size = whole.fixed_size;
    variable->length = whole.path;
    step.width = variable->width;
    step.flags = flags_for(*variable) | (step.flags & (abi::other_is_signed | abi::is_trailing));
    step.element_offset = header + static_cast<uint32_t>(field.bit_offset / 8);
    emit(owner, *variable, step);
  }
}

void PathWalker::add_library_value(const ProbedObject& value, const LibraryType& library) {
  ProbedObject inner = value;
  inner.offset += library.offset;
  inner.type = library.element;
  if (library.form == LibraryType::Form::wrapper) {
    add(inner, {});
  } else if (library.form == LibraryType::Form::pointer) {
    const bool is_array = library.element->isArrayType();
    inner.type = context_.getPointerType(context_.getBaseElementType(library.element));
    add_scalar(inner, {.kind = Kind::pointer});
    if (inner.depth > 0 && is_array) {
      add_sequence(through(inner), inner.path.then(Move::elements), inner.type->getPointeeType(),
                   {.op = Op::extent});
    } else if (inner.depth > 0) {
      add_single(inner, library.element);
    }
  } else if (library.form == LibraryType::Form::variant) {
    emit(inner,
         {.path = value.path.then(Move::field, "index()"),
          .width = 1,
          .bits = 8,
          .is_signed = false,
          .group = groups_.near.group({})},
         {.op = Op::scalar, .flags = abi::may_be_painted, .width = 1});
  } else if (library.form == LibraryType::Form::optional && registers_ < abi::register_count) {
    const Path flag = value.path.then(Move::field, "has_value()");
    emit(value,
         {.path = flag,
          .kind = Kind::boolean,
          .width = 1,
          .bits = 1,
          .is_signed = false,
          .group = groups_.near.group({})},
         {.op = Op::scalar, .flags = abi::is_boolean, .width = 1, .offset = library.other_offset});
    inner.base = static_cast<uint8_t>(registers_++);
    readings_.push_back({{.op = Op::engaged,
                          .base = value.base,
                          .target = inner.base,
                          .offset = value.offset + library.other_offset},
                         std::nullopt});
    inner.path = value.path.then(Move::target);
    inner.prefix = value.path.then(Move::arrow);
    inner.term = value.term.element();
    inner.parent = flag;
    add(inner, {});
  } else if (library.form == LibraryType::Form::sequence &&
             bytes_of(library.element, context_) != 0) {
    const bool is_text = library.is_string && bytes_of(library.element, context_) == 1;
    const auto alignment =
        static_cast<uint64_t>(context_.getTypeAlignInChars(library.element).getQuantity());
    inner.by_value = value.by_value && !library.is_view;
    inner.read_only =
        library.is_view ? library.is_string || library.element.isConstQualified() : value.read_only;
    add_sequence(
        inner, value.path.then(Move::elements), library.element,
        {.op = library.op,
         .flags = static_cast<uint8_t>(is_text ? abi::is_text : 0),
         .other_base = value.base,
         .other_width = sizeof(size_t),
         .layout = library.layout,
         .other_offset = library.op == Op::linked ? 0 : value.offset + library.other_offset,
         .element_offset = static_cast<uint32_t>(llvm::alignTo(library.node_header, alignment)),
         .count = library.count});
  }
}

void PathWalker::add_fields(const ProbedObject& value, const RecordDecl& record) {
  std::vector<ProbedObject> fields;
  for (const FieldPlace& place : fields_of(record, settings_)) {
    if (is_open_ended(*place.decl)) {
      continue;
    }
    ProbedObject& field = fields.emplace_back(value);
    field.path =
        Path::named(place.name).within(value.prefix.value_or(value.path.then(Move::field)));
    enter_field(field, *place.decl, place.bit_offset);
    field.own_name = place.name;
  }
  for (const ProbedObject& field : fields) {
    add(field, fields);
  }
}

} // namespace tacit::instrumenter

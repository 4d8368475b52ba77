#include "instrumenter/plan/pointers.h"

#include "instrumenter/plan/lengths.h"
#include "instrumenter/plan/type_layout.h"

#include <clang/AST/ASTContext.h>

namespace tacit::instrumenter {

using namespace trace;

namespace {

using namespace clang;
bool can_count(const ProbedObject& value) {
  return value.type->isIntegerType() && !value.type->isBooleanType() &&
         !value.type->isEnumeralType() && !value.type.isVolatileQualified() && value.bit_count == 0;
}

bool is_plain_char(QualType type) {
  return type->isSpecificBuiltinType(BuiltinType::Char_S) ||
         type->isSpecificBuiltinType(BuiltinType::Char_U);
}

bool same_pointee(const ProbedObject& a, const ProbedObject& b) {
  return b.type->isPointerType() && a.type->getPointeeType()->getCanonicalTypeUnqualified() ==
                                        b.type->getPointeeType()->getCanonicalTypeUnqualified();
}

bool is_list_node(QualType type) {
  const RecordDecl* record = struct_of(type);
  return record != nullptr && llvm::any_of(record->fields(), [&](const FieldDecl* field) {
           return field->getType()->isPointerType() &&
                  struct_of(field->getType()->getPointeeType()) == record &&
                  names_a_successor(field->getName());
         });
}

template <typename Test>
const ProbedObject* find(std::span<const ProbedObject> siblings, Test test) {
  const auto found = std::ranges::find_if(siblings, test);
  return found == siblings.end() ? nullptr : &*found;
}

/// The next sibling, if that is where the elements end.
const ProbedObject* end_of(const ProbedObject& pointer, std::span<const ProbedObject> siblings) {
  const ProbedObject* next =
      siblings.empty() || &pointer == &siblings.back() ? nullptr : &pointer + 1;
  return next != nullptr && same_pointee(pointer, *next) && names_an_end(next->own_name) ? next
                                                                                         : nullptr;
}

const ProbedObject* length_of_field(const ProbedObject& pointer,
                                    std::span<const ProbedObject> fields) {
  const bool is_data =
      names_a_collection(pointer.own_name) || pointer.type->getPointeeType()->isCharType();
  const auto pointers = std::ranges::count_if(fields, [](const ProbedObject& each) {
    return each.type->isPointerType() && !each.type->isFunctionPointerType();
  });
  // The start of a read-only text never moves, so a length right after it counts from there.
  if (const ProbedObject* next = &pointer + 1;
      pointer.type->getPointeeType()->isCharType() &&
      pointer.type->getPointeeType().isConstQualified() && !fields.empty() &&
      &pointer != &fields.back() && can_count(*next) && names_only_a_length(next->own_name)) {
    return next;
  }
  if (!is_data || find(fields, [](const ProbedObject& each) {
                    return names_a_start(each.own_name);
                  }) != nullptr) {
    return nullptr;
  }
  return find(fields, [&](const ProbedObject& each) {
    return can_count(each) && names_only_a_length(each.own_name) &&
           (pointers == 1 || &each == &pointer + 1);
  });
}

const ProbedObject* length_of_parameter(const ProbedObject& pointer,
                                        std::span<const ProbedObject> parameters,
                                        PointerEvidence evidence) {
  const auto indexes_it = [&](const ProbedObject& each) {
    return can_count(each) && evidence.comparability.interact(each.term, pointer.term.index()) &&
           (names_a_length(each.own_name) || (evidence.facts.loop_limits.contains(each.term.decl) &&
                                              !evidence.facts.subscripts.contains(each.term.decl)));
  };
  const auto after = parameters.subspan(static_cast<size_t>(&pointer - parameters.data()) + 1);
  // The number after a buffer for text is its capacity.
  const QualType target = pointer.type->getPointeeType();
  if (!after.empty() && can_count(after[0]) && names_a_length(after[0].own_name) &&
      !target->isRecordType() && (!is_plain_char(target) || target.isConstQualified())) {
    return after.data();
  }
  if (!after.empty() && indexes_it(after[0])) {
    return after.data();
  }
  // Of several candidates, as a matrix's rows and columns are, none is the length.
  return std::ranges::count_if(parameters, indexes_it) == 1 && !is_plain_char(target)
             ? find(parameters, indexes_it)
             : nullptr;
}

} // namespace

Pointee pointee_of(const ProbedObject& pointer, std::span<const ProbedObject> siblings,
                   PointerEvidence evidence) {
  const QualType target = pointer.type->getPointeeType();
  const bool is_struct = target->isRecordType();
  if (pointer.depth == 0 || target.isVolatileQualified() ||
      (!is_struct && names_an_end(pointer.own_name))) {
    return {};
  }
  const ProbedObject* named_length = find(siblings, [&](const ProbedObject& each) {
    return can_count(each) && names_length_of(each.own_name, pointer.own_name);
  });
  // A number beside a pointer to a node that has a `next` counts a list, and not an array.
  if (named_length != nullptr && (!is_list_node(target) || names_a_collection(pointer.own_name))) {
    return {Pointee::Form::counted, named_length};
  }
  const Pointee::Form unbounded = is_plain_char(target) ? Pointee::Form::string
                                  : is_struct           ? Pointee::Form::single
                                                        : Pointee::Form::extent;
  if (pointer.is_field) {
    // Two pointers to structs are more often the ends of a list.
    if (const ProbedObject* end = is_struct ? nullptr : end_of(pointer, siblings)) {
      return {Pointee::Form::ranged, end};
    }
    const ProbedObject* length = length_of_field(pointer, siblings);
    return {length != nullptr ? Pointee::Form::counted : unbounded, length};
  }
  if (pointer.origin == Origin::result) {
    return {unbounded};
  }
  const bool is_indexed =
      evidence.comparability.has_use(pointer.term, indexed) &&
      (!is_struct ||
       evidence.comparability.has_use({target->getAsRecordDecl()->getCanonicalDecl()}, indexed));
  const bool is_passed_on = evidence.comparability.has_use(pointer.term, passed_on);
  if (!is_indexed && (is_struct || !is_passed_on)) {
    return {is_struct || evidence.comparability.has_use(pointer.term, dereferenced)
                ? Pointee::Form::single
                : Pointee::Form::unread};
  }
  if (pointer.origin == Origin::parameter && !siblings.empty()) {
    if (const ProbedObject* end = end_of(pointer, siblings)) {
      return {Pointee::Form::ranged, end};
    }
    if (const ProbedObject* length = length_of_parameter(pointer, siblings, evidence)) {
      return {Pointee::Form::counted, length};
    }
  }
  if (unbounded == Pointee::Form::string) {
    return {Pointee::Form::string};
  }
  return {pointer.declared_size != 0 ? Pointee::Form::fixed
          : is_indexed               ? Pointee::Form::extent
                                     : Pointee::Form::single};
}

} // namespace tacit::instrumenter

#include "instrumenter/plan/chosen_elements.h"

#include <clang/AST/Decl.h>

namespace tacit::instrumenter {

using namespace clang;

namespace {

bool is_chosen_by_the_caller(const Hop& hop) {
  return hop.kind == Hop::Kind::element && hop.index.source != nullptr &&
         hop.index.source->hops.empty() && isa_and_nonnull<ParmVarDecl>(hop.index.source->root);
}

/// Of the elements of the array that the access ends at, if its declaration says.
QualType element_type_at(const Access& array) {
  const ValueDecl* decl =
      array.hops.empty() ? static_cast<const ValueDecl*>(array.root) : array.hops.back().field;
  const bool has_elements =
      decl != nullptr && (decl->getType()->isPointerType() || decl->getType()->isArrayType());
  return has_elements ? QualType(decl->getType()->getPointeeOrArrayElementType(), 0) : QualType();
}

bool is_type_tag(QualType type) {
  return type->isCharType() || type->isEnumeralType();
}

} // namespace

void add_chosen_elements(Effects& effects) {
  std::vector<Access> chosen;
  for (const auto& [key, effect] : effects.by_key) {
    const std::vector<Hop>& hops = effect.access.hops;
    const auto hop = llvm::find_if(hops, is_chosen_by_the_caller);
    const Access array{effect.access.root, {hops.begin(), hop}};
    const QualType type = hop == hops.end() ? QualType() : element_type_at(array);
    if (type.isNull() || std::min(effect.read, effect.written) > 0) {
      continue;
    }
    if (is_type_tag(type)) {
      chosen.push_back(array.then({.kind = Hop::Kind::element, .index = {hop->index.source}}));
    } else if (const RecordDecl* record = type->getAsRecordDecl()) {
      for (const FieldDecl* field : record->fields()) {
        if (!record->isUnion() && is_type_tag(field->getType())) {
          chosen.push_back(array.then(*hop).then({Hop::Kind::field, field}));
        }
      }
    }
  }
  for (const Access& access : chosen) {
    if (!effects.by_key.contains(access.key())) {
      effects.add({.access = access, .read = 0});
    }
  }
}

} // namespace tacit::instrumenter

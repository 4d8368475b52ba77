#include "instrumenter/plan/access.h"

#include "instrumenter/plan/naming.h"

#include <clang/AST/Decl.h>

namespace tacit::instrumenter {

using namespace clang;

namespace {

std::string text_of(const Access& access, bool with_indices) {
  std::string text = key_of(access.root);
  for (const Hop& hop : access.hops) {
    if (hop.kind == Hop::Kind::field) {
      text += hop.field->getName().empty() ? "" : "/" + hop.field->getNameAsString();
    } else if (with_indices && hop.kind != Hop::Kind::target) {
      text += "/[" + (hop.kind == Hop::Kind::element ? hop.index.key() : "") + "]";
    } else {
      text += "/*";
    }
  }
  return text;
}

} // namespace

std::string key_of(const VarDecl* root) {
  if (root == nullptr) {
    return "this";
  }
  if (const auto* parameter = dyn_cast<ParmVarDecl>(root)) {
    return "p:" + std::to_string(parameter->getFunctionScopeIndex());
  }
  return "g:" + qualified_name(*root);
}

std::string Index::key() const {
  return (source == nullptr ? "" : source->key()) + "+" + std::to_string(offset);
}

Access Access::then(Hop hop) const {
  Access longer = *this;
  longer.hops.push_back(std::move(hop));
  return longer;
}

Access Access::shifted(const Index* by) const {
  Access moved = *this;
  if (hops.empty() || hops.back().kind == Hop::Kind::field) {
    return moved;
  }
  Hop& last = moved.hops.back();
  if (by == nullptr || by->is_start_of_range || last.kind == Hop::Kind::any ||
      (by->source != nullptr && last.index.source != nullptr)) {
    last = {.kind = Hop::Kind::any};
  } else {
    last.kind = Hop::Kind::element;
    last.index = {by->source != nullptr ? by->source : last.index.source,
                  last.index.offset + by->offset};
  }
  return moved;
}

bool Access::has(Hop::Kind kind) const {
  return llvm::any_of(hops, [&](const Hop& hop) { return hop.kind == kind; });
}

bool Access::is_a_copy() const {
  return isa_and_nonnull<ParmVarDecl>(root) && !root->getType()->isReferenceType() &&
         llvm::all_of(hops, [](const Hop& hop) { return hop.kind == Hop::Kind::field; });
}

std::string Access::key() const {
  return text_of(*this, true);
}

std::string Access::shape() const {
  return text_of(*this, false);
}

} // namespace tacit::instrumenter

#include "instrumenter/plan/call_effects.h"

#include "base/text.h"
#include "instrumenter/plan/library_types.h"
#include "instrumenter/plan/outline.h"

#include <clang/AST/DeclCXX.h>
#include <clang/Basic/Builtins.h>
#include <span>

namespace tacit::instrumenter {

using namespace base;
using namespace clang;

namespace {

constexpr size_t max_alternatives = 6;

using Places = std::vector<Access>;

Distance further(Distance distance) {
  return distance == never ? never : static_cast<Distance>(distance + 1);
}

/// Puts a call's arguments in place of the callee's parameters.
class Substitution {
public:
  explicit Substitution(const Call& call) : call_(call) {}

  [[nodiscard]] Places places(const Access& access) const {
    std::span<const Hop> hops = access.hops;
    Places starts{Access{access.root}};
    if (access.root == nullptr) {
      starts = call_.object ? call_.object->places : Places();
    } else if (const Argument* argument = argument_for(access)) {
      const bool is_through = !hops.empty() && hops[0].kind != Hop::Kind::field &&
                              !access.root->getType().getNonReferenceType()->isRecordType();
      starts = is_through ? moved(argument->value.targets, hops[0]) : argument->places;
      hops = hops.subspan(is_through ? 1 : 0);
    } else if (isa<ParmVarDecl>(access.root)) {
      return {};
    }
    for (const Hop& hop : hops) {
      llvm::for_each(starts, [&](Access& each) {
        each.hops.push_back(
            {hop.kind == Hop::Kind::field ? hop.kind : Hop::Kind::target, hop.field});
      });
      starts = hop.kind == Hop::Kind::field ? starts : moved(starts, hop);
    }
    return starts;
  }

  [[nodiscard]] Value value(const Value& inner) const {
    Value outer;
    for (const Access& target : inner.targets) {
      merge(outer, {.targets = places(target)});
    }
    for (const Index& index : inner.indices) {
      merge(outer, indices(index));
    }
    return outer;
  }

private:
  [[nodiscard]] const Argument* argument_for(const Access& access) const {
    const auto* parameter = dyn_cast_or_null<ParmVarDecl>(access.root);
    return parameter != nullptr && parameter->getFunctionScopeIndex() < call_.arguments.size()
               ? &call_.arguments[parameter->getFunctionScopeIndex()]
               : nullptr;
  }

  [[nodiscard]] Value indices(const Index& index) const {
    Value result{.indices = {Index()}};
    if (index.source != nullptr) {
      const Argument* argument = index.source->hops.empty() ? argument_for(*index.source) : nullptr;
      result = argument != nullptr ? argument->value : Value{};
      for (const Access& place : argument != nullptr ? Places() : places(*index.source)) {
        result.indices.push_back({std::make_shared<const Access>(place)});
      }
    }
    for (Index& each : result.indices) {
      each.offset += index.offset;
      each.is_start_of_range = each.is_start_of_range || index.is_start_of_range;
    }
    return result;
  }

  [[nodiscard]] Places moved(Places targets, const Hop& hop) const {
    for (Access& each : targets) {
      if (!each.hops.empty() && each.hops.back().kind == Hop::Kind::target && !hop.type.isNull()) {
        each.hops.back().type = hop.type;
      }
    }
    return hop.kind == Hop::Kind::target
               ? targets
               : shifted(targets, hop.kind == Hop::Kind::element ? indices(hop.index) : Value{});
  }

  const Call& call_;
};

Value add_visible_call(const Call& call, const Effects& callee, Effects& effects) {
  const Substitution substitution(call);
  for (const auto& [key, effect] : callee.by_key) {
    for (const Access& place : substitution.places(effect.access)) {
      Effect outer = effect;
      outer.access = place;
      outer.read = further(effect.read);
      outer.written = effect.access.is_a_copy() ? never : further(effect.written);
      effects.add(outer);
      if (const FieldDecl* field = place.hops.empty() ? nullptr : place.hops.back().field) {
        effects.fields.insert(field);
      }
    }
  }
  effects.is_cut_short = effects.is_cut_short || callee.is_cut_short;
  return substitution.value(callee.result);
}

void assume(const Places& places, bool may_write, Distance distance, Effects& effects) {
  for (const Access& place : places) {
    effects.add({.access = place,
                 .read = distance,
                 .written = may_write ? distance : never,
                 .is_whole = true,
                 .is_assumed = may_write && distance > 0});
  }
}

/// A method of a container, an iterator or a smart pointer, by its name.
Value add_library_method(const CXXMethodDecl& method, const Call& call, const Argument& object,
                         Effects& effects) {
  const std::string name = method.getNameAsString();
  const bool is_subscript = is_one_of(name, "operator[] at") && call.arguments.size() == 1;
  const bool gives_first = is_one_of(name, "operator* operator-> get data c_str front value");
  const bool gives_any = is_one_of(name, "back top begin end cbegin cend rbegin rend find");
  const bool is_an_iterator =
      pointer_in_iterator(method.getFunctionObjectParameterType()).has_value();
  const bool changes = !method.isConst() && !is_subscript && !gives_first && !gives_any;
  for (const Access& place : object.places) {
    effects.add({.access = place, .read = 0, .written = changes ? Distance{0} : never});
    if (!is_one_of(name, "operator* operator-> get") && !isa<CXXConversionDecl>(method)) {
      effects.add({.access = place.then({Hop::Kind::any}),
                   .read = 0,
                   .written = changes && !is_an_iterator ? Distance{0} : never});
    }
  }
  Value contents;
  for (const Access& place : object.places) {
    contents.targets.push_back(place.then({}));
  }
  // An iterator in a local has no place, but its value has targets.
  contents.targets = object.places.empty() ? object.value.targets : contents.targets;
  if (is_subscript || gives_any) {
    return {.targets = shifted(contents.targets, is_subscript ? call.arguments[0].value : Value{})};
  }
  return gives_first ? contents : Value{};
}

bool fills_its_first_argument(const FunctionDecl& function) {
  return is_among<unsigned>(function.getMemoryFunctionKind(),
                            {Builtin::BImemset, Builtin::BImemcpy, Builtin::BIbzero});
}

Value add_unseen_call(const Call& call, const Settings& settings, Effects& effects) {
  const bool is_library = call.callee != nullptr && !is_user_code(*call.callee, settings);
  const bool is_known =
      is_library ||
      (call.callee != nullptr && (call.callee->isDefaulted() || call.callee->getBuiltinID() != 0));
  const Distance distance = is_known ? 0 : 1;
  const std::string name = call.callee == nullptr ? "" : call.callee->getNameAsString();
  if (is_library && call.arguments.size() == 1 && is_one_of(name, "move forward as_const")) {
    return {.targets = call.arguments[0].places};
  }
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Argument& argument = call.arguments[i];
    const bool is_declared = call.callee != nullptr && i < call.callee->getNumParams();
    const QualType type = is_declared ? call.callee->getParamDecl(i)->getType() : argument.type;
    // A forwarding reference in the library seldom changes its argument.
    const bool is_forwarded =
        is_library && call.callee->getPrimaryTemplate() != nullptr && name != "swap";
    assume(argument.places,
           type->isLValueReferenceType() && !type.getNonReferenceType().isConstQualified() &&
               !is_forwarded,
           distance, effects);
    if (i == 0 && call.callee != nullptr && fills_its_first_argument(*call.callee)) {
      for (const Access& place : argument.value.targets) {
        effects.add({.access = place, .written = 0, .is_whole = true});
      }
    } else if (type->isPointerType()) {
      const bool is_only_read = type->getPointeeType().isConstQualified() ||
                                (call.callee != nullptr && !is_declared) ||
                                (is_library && name == "free");
      // A variadic argument that is no text may only be printed, with `%p`.
      const bool may_be_ignored =
          call.callee != nullptr && !is_declared && !type->getPointeeType()->isAnyCharacterType();
      assume(argument.value.targets, !is_only_read, may_be_ignored ? 1 : distance, effects);
    } else if (const std::optional<QualType> pointer = pointer_in_iterator(type);
               pointer && !isa_and_nonnull<CXXConstructorDecl>(call.callee)) {
      assume(argument.value.targets, !(*pointer)->getPointeeType().isConstQualified(), distance,
             effects);
    }
  }
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  if (method != nullptr && call.object && is_library) {
    return add_library_method(*method, call, *call.object, effects);
  }
  if (method != nullptr && call.object) {
    assume(call.object->places, !method->isConst(), distance, effects);
  }
  // A copy of an iterator or of a smart pointer leads to the same place.
  return isa_and_nonnull<CXXConstructorDecl>(call.callee) && is_library &&
                 call.arguments.size() == 1
             ? call.arguments[0].value
             : Value{};
}

} // namespace

Value add_call(const Call& call, const FunctionDecl& caller, EffectFinder& finder,
               Effects& effects) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  const FunctionDecl* body = method != nullptr && (method->isVirtual() || method->isDefaulted())
                                 ? nullptr
                                 : finder.visible(call.callee, caller);
  return body != nullptr ? add_visible_call(call, finder.of(*body), effects)
                         : add_unseen_call(call, finder.settings(), effects);
}

void add_cleanup(const FunctionDecl* cleanup, const Value& local, const FunctionDecl& caller,
                 EffectFinder& finder, Effects& effects) {
  const FunctionDecl* body = finder.visible(cleanup, caller);
  if (body == nullptr) {
    return;
  }
  // Dropping its first hop turns an access from the local's address into one from its value.
  Effects shorter;
  for (auto [key, effect] : finder.of(*body).by_key) {
    if (std::vector<Hop>& hops = effect.access.hops;
        isa_and_nonnull<ParmVarDecl>(effect.access.root)) {
      hops.erase(hops.begin(), hops.begin() + (hops.empty() ? 0 : 1));
    }
    shorter.add(effect);
  }
  add_visible_call({.callee = cleanup, .arguments = {{.value = local}}}, shorter, effects);
}

void merge(Value& into, const Value& more) {
  const auto add = [](auto& list, const auto& others) {
    for (const auto& other : others) {
      if (list.size() < max_alternatives &&
          llvm::none_of(list,
                        [key = other.key()](const auto& each) { return each.key() == key; })) {
        list.push_back(other);
      }
    }
  };
  add(into.targets, more.targets);
  add(into.indices, more.indices);
}

Value stored_at(const Places& places, QualType type) {
  Value value;
  for (const Access& place : places) {
    if (type->isPointerType() || type->isRecordType()) {
      value.targets.push_back(place.then({}));
    } else if (type->isIntegerType() && !type->isCharType() && !place.has(Hop::Kind::any)) {
      value.indices.push_back({std::make_shared<const Access>(place)});
    }
  }
  return value;
}

Places shifted(const Places& targets, const Value& by) {
  Value moved;
  for (const Access& target : targets) {
    for (const Index& index : by.indices) {
      merge(moved, {.targets = {target.shifted(&index)}});
    }
    if (by.indices.empty()) {
      merge(moved, {.targets = {target.shifted(nullptr)}});
    }
  }
  return moved.targets;
}

} // namespace tacit::instrumenter

// Plans one function's probes, from its types and from what its body and its callees' bodies do.
//
// A probe's variables come from four kinds of root: the object of a method, the parameters, the
// globals that the function or a callee uses, and the result or the locals. Each root gets a place
// in the probe's frame, and a PathWalker gives the steps from there to each value. The roots of one
// kind are a Part. Each probe is a list of parts, less the values that cannot have changed.
//
// That walk goes by type. The function's effects add what only its code can lead to, and say which
// variables are its footprint. The others stay in the plan as spares, for specs that name them.
#include "instrumenter/plan/planner.h"

#include "base/text.h"
#include "instrumenter/plan/access_walker.h"
#include "instrumenter/plan/asserted_reads.h"
#include "instrumenter/plan/assertions.h"
#include "instrumenter/plan/chosen_elements.h"
#include "instrumenter/plan/conditions.h"
#include "instrumenter/plan/guarded_fields.h"
#include "instrumenter/plan/lengths.h"
#include "instrumenter/plan/library_types.h"
#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/path_walker.h"
#include "instrumenter/plan/statements.h"
#include "instrumenter/plan/switch_cases.h"
#include "instrumenter/plan/type_layout.h"
#include "instrumenter/plan/work.h"
#include "trace/model/point.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>

#include <cassert>

namespace tacit::instrumenter {

using namespace trace;

namespace {

using namespace clang;
using Readings = std::vector<Reading>;

constexpr size_t max_callees = 256;
constexpr size_t max_globals = 48;
constexpr size_t max_constants = 24;
constexpr uint32_t max_variadic = 16;
constexpr uint64_t max_copied_bytes = 64;

bool is_recorded_global(const VarDecl& global, const Settings& settings) {
  const QualType type = global.getMostRecentDecl()->getType();
  return is_user_code(global, settings) && !global.isImplicit() && !global.isWeak() &&
         global.getStorageClass() != SC_Register && !global.isConstexpr() &&
         !type->isReferenceType() &&
         !global.getASTContext().getBaseElementType(type).isConstQualified() &&
         !global.getName().empty() && bytes_of(type, global.getASTContext()) != 0;
}

std::string symbol_of(const VarDecl& global) {
  const auto* function = dyn_cast_or_null<FunctionDecl>(global.getParentFunctionOrMethod());
  if (global.isStaticLocal() && function != nullptr &&
      !global.getASTContext().getLangOpts().CPlusPlus) {
    return function->getNameAsString() + "." + global.getNameAsString();
  }
  return ASTNameGenerator(global.getASTContext()).getName(&global);
}

/// Puts a member's name behind `this->` where a parameter or a local has the same one.
void qualify_members(Readings& readings, const std::set<std::string>& taken) {
  const auto qualify = [&](Path& path) {
    path = path.rerooted([&](const std::string& root) {
      return Path::named(root).within(taken.contains(root) ? self_prefix() : Path());
    });
  };
  for (Reading& reading : readings) {
    if (reading.variable && reading.variable->origin == Origin::member) {
      qualify(reading.variable->path);
      qualify(reading.variable->length);
      qualify(reading.variable->parent);
    }
  }
}

/// `facts` are a function's, then those of its `direct` callees, and then those of any others.
void relate(llvm::ArrayRef<const BodyFacts*> facts, size_t direct, Comparability& comparability) {
  for (const BodyFacts* each : facts) {
    for (const auto& [a, b] : each->interactions) {
      comparability.merge(a, b);
    }
    for (const auto& [pointer, how] : each->uses) {
      comparability.add_use(pointer, how);
    }
  }
  // Counters that one function steps are comparable, even if they never interact. A function may
  // also count what its callees do.
  const auto first_in = [](const BodyFacts* each) {
    return each->counters.empty() ? AbstractValue() : each->counters[0];
  };
  for (size_t i = 0; i < facts.size(); ++i) {
    for (const AbstractValue& counter : facts[i]->counters) {
      comparability.merge(first_in(facts[i]), counter);
    }
    if (i <= direct) {
      comparability.merge(first_in(facts[0]), first_in(facts[i]));
    }
  }
}

std::vector<int64_t> first_distinct(const std::vector<int64_t>& constants) {
  std::vector<int64_t> few;
  for (const int64_t constant : constants) {
    if (few.size() < max_constants && !llvm::is_contained(few, constant)) {
      few.push_back(constant);
    }
  }
  return few;
}

/// The typedef that a struct is written with, if that is in no class or function.
std::string alias_of(QualType type) {
  const auto* sugar = type->getAs<TypedefType>();
  const std::string name =
      sugar != nullptr && sugar->getDecl()->getDeclContext()->getRedeclContext()->isFileContext()
          ? qualified_name(*sugar->getDecl())
          : "";
  return name == qualified_name(*struct_of(type)) ? "" : name;
}

/// Whether each step reads only from the frame, which is register 0, or from a register that an
/// earlier step has set.
[[maybe_unused]] bool sets_registers_before_use(std::span<const abi::Step> steps) {
  std::set<uint8_t> ready{0};
  for (const abi::Step& step : steps) {
    if (!ready.contains(step.base) || !ready.contains(step.other_base)) {
      return false;
    }
    if (!abi::gives_value(step.op)) {
      ready.insert(step.target);
    }
  }
  return true;
}

class FunctionPlanner {
public:
  FunctionPlanner(const Outline& outline, const Settings& settings,
                  std::vector<const BodyFacts*> facts, const Effects& effects,
                  UnionTags& union_tags, NamedConstants& constants)
      : outline_(outline), function_(*outline.function), context_(function_.getASTContext()),
        settings_(settings), facts_(std::move(facts)), guarded_(guarded_fields_in(facts_)),
        effects_(effects), union_tags_(union_tags), constants_(constants) {
    const std::set<const FunctionDecl*> direct(facts_[0]->callees.begin(),
                                               facts_[0]->callees.end());
    relate(facts_, direct.size(), comparability_);
    relate(llvm::ArrayRef(facts_).take_front(direct.size() + 1), direct.size(), groups_.near);
    for (const auto& [a, b] : facts_[0]->interactions) {
      groups_.own.merge(a, b);
    }
    for (const ParmVarDecl* parameter : function_.parameters()) {
      taken_.insert(parameter->getNameAsString());
    }
    for (const Outline::Inner& inner : outline.inner) {
      for (const auto& [name, local] : inner.locals) {
        taken_.insert(name);
      }
    }
  }

  /// `contract` is the start of its footprint.
  Plan plan(Footprint contract, LinkedTypes& linked_types, std::span<const FoundHandle> handles) {
    plan_.schema.footprint = std::move(contract);
    describe_function();
    roots_.hide(taken_);
    Part members = plan_members();
    Part parameters = plan_parameters();
    Part globals = plan_globals();
    Part of_members = plan_accesses(Origin::member, members);
    Part of_parameters = plan_accesses(Origin::parameter, parameters);
    Part of_globals = plan_accesses(Origin::global, globals);
    mark_footprint(std::array{&members.readings, &parameters.readings, &globals.readings,
                              &of_members.readings, &of_parameters.readings, &of_globals.readings},
                   effects_, roots_, plan_.schema.objects);
    for (Part* part : {&members, &parameters, &of_members, &of_parameters}) {
      keep_guarded_fields(guarded_, part->readings);
    }
    list_writes(effects_, roots_, plan_.schema.footprint);
    if (const auto* method = dyn_cast<CXXMethodDecl>(&function_)) {
      narrow_if_accessor(*method, plan_.schema.footprint, members.readings);
    }
    const int line = line_of(function_.getLocation(), context_);
    const bool is_constructor = isa<CXXConstructorDecl>(function_);
    const bool is_destructor = isa<CXXDestructorDecl>(function_);
    const auto add_later = [&](PointKind kind, const Part& result, bool has_object) {
      add_probe({kind, "", line},
                {result, has_object ? later(members) : Part{}, later(parameters), globals,
                 has_object ? later(of_members) : Part{}, later(of_parameters), of_globals});
    };
    add_probe({PointKind::entry, "", line},
              {is_constructor ? only_hidden(members) : members, parameters, globals,
               is_constructor ? Part{} : of_members, of_parameters, of_globals});
    if (outline_.is_coroutine) {
      plan_.schema.footprint = {.is_known = true};
      add_probe({PointKind::exit, "", line}, {});
      add_probe({PointKind::thrown, "", line}, {});
      return std::move(plan_);
    }
    Part result = plan_result();
    plan_handles(handles, result);
    add_later(PointKind::exit, result, !is_destructor);
    add_later(PointKind::thrown, {}, !is_constructor && !is_destructor);
    plan_work(outline_, work_roots_, settings_, linked_types, plan_);
    for (const Outline::Inner& inner : outline_.inner) {
      if (inner.loop != nullptr) {
        add_probe({PointKind::loop, inner.text, inner.line},
                  {plan_locals(inner), later(members), globals});
      } else {
        add_probe({PointKind::mark, inner.text, inner.line}, {plan_locals(inner)});
      }
    }
    return std::move(plan_);
  }

private:
  struct Part {
    std::vector<Root> roots;
    Readings readings;
  };

  PathWalker walker() { return {context_, settings_, {*facts_[0], comparability_}, groups_}; }

  /// What the code leads to from the roots of a part, and the walk by type did not.
  Part plan_accesses(Origin origin, const Part& by_type) {
    std::set<Path> known;
    for (const Reading& reading : by_type.readings) {
      known.insert(reading.variable ? reading.variable->path : Path());
    }
    PathWalker paths = walker();
    walk_accesses(effects_, guarded_, roots_, origin, known, union_tags_, paths);
    return {.readings = paths.take()};
  }

  void describe_function() {
    FunctionSchema& schema = plan_.schema;
    schema.signature = signature_of(function_);
    schema.file = file_of(function_);
    schema.file_local = !function_.isExternallyVisible() || function_.isMain();
    for (const Outline::Return& each : outline_.returns) {
      schema.sites.push_back({each.text, each.line});
    }
    schema.conditions = conditions_of(function_, *facts_[0]);
    schema.subscripts = subscripts_of(function_, *facts_[0]);
    schema.constants = first_distinct(facts_[0]->constants);
    schema.footprint.is_known = true;
    schema.footprint.results = first_distinct(facts_[0]->results);
    list_statements(function_, *facts_[0], schema.footprint);
    schema.footprint.is_leaf = !isa<CXXConstructorDecl, CXXDestructorDecl>(function_) &&
                               !may_call_back(function_.getBody());
  }

  /// Gives a root its place in the frame, and returns its value as the walker can reach it.
  std::optional<ProbedObject> place(Part& part, PathWalker& paths, Root root, ProbedObject value) {
    const bool is_reference = value.type->isReferenceType();
    const uint64_t bytes = is_reference ? sizeof(void*) : bytes_of(value.type, context_);
    if (bytes == 0 || value.type.isVolatileQualified()) {
      return std::nullopt;
    }
    // An array stays where it is, so that pointers into it are seen to point there.
    root.by_address = !is_reference && (bytes > max_copied_bytes || value.type->isArrayType() ||
                                        !value.type.isTriviallyCopyableType(context_));
    root.bytes = static_cast<uint32_t>(bytes);
    assert(plan_.frame_bytes % sizeof(uint64_t) == 0 && "the frame is an array of words");
    root.offset = value.offset = plan_.frame_bytes;
    plan_.frame_bytes +=
        static_cast<uint32_t>(llvm::alignTo(root.by_address ? sizeof(void*) : bytes, 8));
    part.roots.push_back(root);
    work_roots_.push_back({root, value.path.text(), value.type});
    value.own_name = value.path.root();
    value.depth = settings_.depth;
    if (root.source != Root::Source::result && plan_.probes.empty()) {
      const bool is_self = root.source == Root::Source::self;
      roots_.add({is_self ? nullptr : static_cast<const VarDecl*>(value.term.decl), value,
                  is_self || is_reference || root.by_address});
    }
    if (!is_reference) {
      return root.by_address ? paths.follow(value, value.type) : value;
    }
    const QualType target = value.type.getNonReferenceType();
    if (value.origin == Origin::parameter && struct_of(target) != nullptr) {
      paths.add_address(value, value.path.then(Path::Move::address));
    }
    value.by_value = false;
    value.read_only = target.isConstQualified();
    value.depth -= value.depth > 0 && struct_of(target) != nullptr ? 1 : 0;
    return paths.follow(value, target);
  }

  Part plan_members() {
    const auto* method = dyn_cast<CXXMethodDecl>(&function_);
    if (method == nullptr || !method->isImplicitObjectMemberFunction()) {
      return {};
    }
    Part part;
    PathWalker paths = walker();
    const QualType type = context_.getPointerType(method->getFunctionObjectParameterType());
    const std::optional<ProbedObject> self = place(
        part, paths, {Root::Source::self},
        {.path = Path::named(std::string(self_root)), .type = type, .origin = Origin::member});
    std::optional<ProbedObject> object =
        self ? paths.follow(*self, type->getPointeeType()) : std::nullopt;
    if (!self || !object) {
      return {};
    }
    paths.add_address(*self, self->path);
    object->prefix = Path();
    object->read_only = method->isConst();
    object->depth -= object->depth > 0 ? 1 : 0;
    paths.add_roots({&*object, 1});
    part.readings = paths.take();
    qualify_members(part.readings, taken_);
    for (const FieldPlace& field : fields_of(*method->getParent(), settings_)) {
      taken_.insert(field.name);
    }
    const bool is_public = method->getAccess() == AS_public;
    if (!method->getParent()->isLambda()) {
      plan_.type_files.push_back(file_of(*method->getParent()));
      plan_.schema.objects.push_back({.type = qualified_name(*method->getParent()),
                                      .address = self->path,
                                      .origin = Origin::member,
                                      .on_entry = is_public && !isa<CXXConstructorDecl>(method),
                                      .on_exit = isa<CXXConstructorDecl>(method) ||
                                                 (is_public && !isa<CXXDestructorDecl>(method))});
    }
    return part;
  }

  /// A plain struct has no methods, so its invariants are checked around the functions that take
  /// it.
  void note_object(const ProbedObject& value, QualType declared) {
    const QualType target = declared->getPointeeType();
    const RecordDecl* record = target.isNull() ? nullptr : struct_of(target);
    const auto* with_methods = dyn_cast_or_null<CXXRecordDecl>(record);
    const bool is_plain_struct = record != nullptr && !record->isLambda() &&
                                 (with_methods == nullptr || with_methods->isAggregate());
    if (!is_plain_struct || !is_user_code(*record, settings_) || qualified_name(*record).empty()) {
      return;
    }
    plan_.type_files.push_back(file_of(*record));
    const bool is_reference = declared->isReferenceType();
    plan_.schema.objects.push_back(
        {.type = qualified_name(*record),
         .address = is_reference ? value.path.then(Path::Move::address) : value.path,
         .prefix = value.path.then(is_reference ? Path::Move::field : Path::Move::arrow),
         .origin = value.origin,
         .on_entry = value.origin == Origin::parameter,
         .on_exit = true,
         .alias = alias_of(target)});
  }

  std::optional<ProbedObject> place_variable(Part& part, PathWalker& paths, const VarDecl& variable,
                                             const std::string& name, Origin origin) {
    ProbedObject value{.path = Path::named(name),
                       .type = variable.getType(),
                       .term = {variable.getCanonicalDecl()},
                       .origin = origin,
                       .by_value = origin == Origin::parameter};
    value.type = pointer_in_iterator(value.type).value_or(value.type);
    const auto* parameter = dyn_cast<ParmVarDecl>(&variable);
    if (const auto* array = parameter == nullptr
                                ? nullptr
                                : context_.getAsConstantArrayType(parameter->getOriginalType())) {
      value.declared_size = static_cast<uint32_t>(array->getSize().getLimitedValue(UINT32_MAX));
    }
    return place(part, paths, {Root::Source::variable, &variable}, value);
  }

  Part plan_parameters() {
    Part part;
    PathWalker paths = walker();
    std::vector<ProbedObject> values;
    for (const ParmVarDecl* parameter : function_.parameters()) {
      std::string name = parameter->getNameAsString();
      const auto same_name = [&](const ParmVarDecl* other) {
        return other->getName() == parameter->getName();
      };
      if (llvm::count_if(function_.parameters(), same_name) > 1 && !name.empty()) {
        name += "_" + std::to_string(parameter->getFunctionScopeIndex()); // one of a pack
      }
      if (const std::optional<ProbedObject> value =
              name.empty() ? std::nullopt
                           : place_variable(part, paths, *parameter, name, Origin::parameter)) {
        values.push_back(*value);
        note_object(*value, parameter->getType());
        parameters_.emplace(parameter, *value);
      }
    }
    paths.add_roots(values);
    plan_variadic(part, paths, values);
    part.readings = paths.take();
    for (const auto& [parameter, value] : parameters_) {
      for (Reading& reading : part.readings) {
        if (reading.variable && reading.variable->path == value.path &&
            parameter->getType()->isPointerType() && reaches_through(effects_, *parameter)) {
          reading.variable->touches |= is_followed;
        }
      }
    }
    return part;
  }

  /// Arguments that `va_arg` takes, if all have one type and a parameter counts them.
  void plan_variadic(Part& part, PathWalker& paths, std::span<const ProbedObject> parameters) {
    const std::vector<const Expr*>& uses = facts_[0]->variadic_uses;
    const auto counts = [&](const ProbedObject& each) {
      return each.type->isIntegerType() &&
             (names_a_length(each.own_name) || facts_[0]->loop_limits.contains(each.term.decl));
    };
    const auto count = std::ranges::find_if(parameters, counts);
    const auto is_alike = [&](const Expr* each) {
      return context_.hasSameType(each->getType(), uses[0]->getType());
    };
    if (!function_.isVariadic() || uses.empty() || count == parameters.end() ||
        !llvm::all_of(uses, is_alike) || !scalar_of(uses[0]->getType(), context_)) {
      return;
    }
    const Root root{.source = uses[0]->getType()->isRealFloatingType()
                                  ? Root::Source::variadic_reals
                                  : Root::Source::variadic,
                    .offset = plan_.frame_bytes,
                    .bytes = max_variadic * sizeof(uint64_t)};
    plan_.frame_bytes += root.bytes;
    part.roots.push_back(root);
    paths.add_variadic({.path = Path::named("va_args"),
                        .type = uses[0]->getType(),
                        .term = {function_.getBody()},
                        .offset = root.offset + root.bytes,
                        .by_value = true},
                       *count, max_variadic);
  }

  Part plan_locals(const Outline::Inner& inner) {
    Part part;
    PathWalker paths = walker();
    std::vector<ProbedObject> values;
    for (const auto& [name, local] : inner.locals) {
      const bool is_parameter = isa<ParmVarDecl>(local);
      if (std::optional<ProbedObject> value = place_variable(
              part, paths, *local, name, is_parameter ? Origin::parameter : Origin::local)) {
        value->by_value = false;
        values.push_back(*value);
      }
    }
    paths.add_roots(values);
    part.readings = paths.take();
    // The user asked for this point, so everything in scope there is in the footprint.
    for (Reading& reading : part.readings) {
      if (reading.variable) {
        reading.variable->touches |= read | read_here | written | written_here;
      }
    }
    // A parameter that never changes is known from the entry.
    std::erase_if(part.readings, [&](const Reading& reading) {
      return reading.variable &&
             std::ranges::any_of(function_.parameters(), [&](const ParmVarDecl* parameter) {
               return inner.loop != nullptr && reading.variable->origin == Origin::parameter &&
                      reading.variable->path.is(parameter->getName()) &&
                      parameter->getType()->isScalarType() &&
                      !facts_[0]->assigned.contains(parameter);
             });
    });
    return part;
  }

  Part plan_globals() {
    Part part;
    PathWalker paths = walker();
    std::vector<ProbedObject> values;
    std::set<const VarDecl*> seen;
    for (const BodyFacts* each : facts_) {
      for (const VarDecl* global : each->globals) {
        if (values.size() == max_globals || !seen.insert(global).second ||
            !is_recorded_global(*global, settings_)) {
          continue;
        }
        const bool is_own =
            global->isStaticLocal() && global->getParentFunctionOrMethod() == &function_;
        const std::string name = is_own || global->isLocalExternDecl() ? global->getNameAsString()
                                                                       : qualified_name(*global);
        const ProbedObject value{.path =
                                     Path::named(taken_.insert(name).second ? name : "::" + name),
                                 .type = global->getMostRecentDecl()->getType(),
                                 .term = {global},
                                 .origin = Origin::global,
                                 .is_private = !global->isExternallyVisible()};
        if (const std::optional<ProbedObject> placed =
                place(part, paths, {Root::Source::global, global, symbol_of(*global)}, value)) {
          values.push_back(*placed);
        }
      }
    }
    paths.add_roots(values);
    part.readings = paths.take();
    return part;
  }

  Part plan_result() {
    Part part;
    PathWalker paths = walker();
    const QualType type = function_.getReturnType().getUnqualifiedType();
    if (const std::optional<ProbedObject> value =
            place(part, paths, {Root::Source::result},
                  {.path = Path::named(std::string(result_root)),
                   .type = type,
                   .term = {function_.getCanonicalDecl()},
                   .origin = Origin::result})) {
      paths.add_roots({&*value, 1});
      if (function_.isExternallyVisible()) {
        note_object(*value, type);
      }
    }
    part.readings = paths.take();
    mark_result(part.readings, effects_, type->isReferenceType());
    return part;
  }

  /// Adds to the result what the function hands out through its parameters.
  void plan_handles(std::span<const FoundHandle> handles, Part& result) {
    PathWalker paths = walker();
    for (auto [use, parameter, field] : handles) {
      const auto placed = parameters_.find(parameter);
      if (parameter != nullptr && placed == parameters_.end()) {
        continue;
      }
      if (parameter == nullptr) {
        use.address = Path::named(std::string(result_root));
      } else if (const ProbedObject& value = placed->second; use.origin == Origin::parameter) {
        use.address = value.path;
      } else if (std::optional<ProbedObject> target =
                     paths.follow(value, value.type->getPointeeType())) {
        std::string name = "$" + value.path.text();
        if (field != nullptr) {
          enter_field(*target, *field, context_.getFieldOffset(field));
          name += "$" + field->getNameAsString();
        }
        use.address = Path::named(name);
        paths.add_handle(*target, use.address);
      } else {
        continue;
      }
      plan_.schema.handles.push_back(std::move(use));
    }
    llvm::append_range(result.readings, paths.take());
    for (Reading& reading : result.readings) {
      const auto hands_it_out = [&](const ObjectUse& use) {
        return use.origin == Origin::result && use.address == reading.variable->path;
      };
      if (reading.step.op == abi::Op::pointer &&
          (llvm::any_of(plan_.schema.objects, hands_it_out) ||
           llvm::any_of(plan_.schema.handles, hands_it_out))) {
        reading.step.flags |= abi::is_handed_out;
      }
    }
  }

  /// The readings that can have changed since the entry. The frame still holds the roots.
  static Part later(const Part& part) {
    Part changed{.readings = part.readings};
    std::erase_if(changed.readings,
                  [](const Reading& each) { return each.variable && each.variable->by_value; });
    return changed;
  }

  static Part only_hidden(Part part) {
    std::erase_if(part.readings,
                  [](const Reading& each) { return !each.variable || !each.variable->hidden; });
    return part;
  }

  /// A character needs no name where its type gives it one.
  std::vector<Enumerator> constants_for(const Variable& variable, const void* decl) {
    const bool is_field_of_elements =
        variable.path.has_elements() && !variable.path.ends_with(Path::Move::elements);
    const bool is_a_number = variable.kind == Kind::integer || variable.kind == Kind::character;
    if (decl == nullptr || variable.is_spare || is_field_of_elements || !is_a_number) {
      return {};
    }
    std::vector<Enumerator> constants = constants_.of(decl, function_);
    std::erase_if(constants, [&](const Enumerator& each) {
      return each.name.starts_with('\'') &&
             (variable.kind == Kind::character || variable.shape == Shape::text);
    });
    return constants;
  }

  void add_probe(Probe probe, const std::vector<Part>& parts) {
    ProbePlan& planned = plan_.probes.emplace_back();
    const std::string function(function_name(plan_.schema.signature));
    for (const Part& part : parts) {
      planned.roots.insert(planned.roots.end(), part.roots.begin(), part.roots.end());
      for (const Reading& reading : part.readings) {
        if (reading.variable && !reading.variable->hidden &&
            !settings_.selects_variable(reading.variable->path, function)) {
          continue;
        }
        assert(abi::gives_value(reading.step.op) == reading.variable.has_value() &&
               "the runtime writes one value for each variable, in the order of the steps");
        planned.steps.push_back(reading.step);
        if (reading.variable) {
          planned.steps.back().account =
              static_cast<uint16_t>(base::hash_text(function + reading.variable->path.text()));
          probe.variables.push_back(*reading.variable);
          probe.variables.back().constants = constants_for(*reading.variable, reading.decl);
        }
      }
    }
    assert(sets_registers_before_use(planned.steps) && "a step that a later one needs was dropped");
    plan_.schema.probes.push_back(std::move(probe));
    assert(plan_.probes.size() == plan_.schema.probes.size() && "each probe has one plan");
  }

  const Outline& outline_;
  const FunctionDecl& function_;
  const ASTContext& context_;
  const Settings& settings_;
  std::vector<const BodyFacts*> facts_;
  GuardedFields guarded_;
  const Effects& effects_;
  UnionTags& union_tags_;
  NamedConstants& constants_;
  Comparability comparability_; ///< with all the callees, for what pointers point to
  Groups groups_;
  Roots roots_;
  std::vector<WorkRoot> work_roots_;
  std::map<const ParmVarDecl*, ProbedObject> parameters_;
  std::set<std::string> taken_; ///< names that hide members and globals
  Plan plan_;
};

} // namespace

Planner::Planner(const Settings& settings, const DiscardedConditions& discarded)
    : settings_(settings), effects_(settings), linked_types_(settings), union_tags_(settings),
      discarded_(discarded), dereferences_(effects_, std::bind_front(&Planner::facts_in, this)),
      callers_(effects_, std::bind_front(&Planner::facts_in, this)) {}

const BodyFacts& Planner::facts_in(const FunctionDecl& function) {
  const auto known = facts_.find(&function);
  return known != facts_.end() ? known->second : facts_[&function] = facts_of(function, settings_);
}

Footprint Planner::contract_of(const FunctionDecl& function) {
  Footprint contract;
  list_assertions(function, facts_in(function), discarded_, contract);
  if (!function.isMain()) { // nothing in the program calls it
    dereferences_.list(function, contract);
    callers_.list(function, contract);
    list_switch_cases(function, facts_in(function), contract);
  }
  return contract;
}

std::vector<const BodyFacts*> Planner::facts_with_callees(const FunctionDecl& function) {
  std::vector<const FunctionDecl*> reached{&function};
  std::vector<const BodyFacts*> all;
  for (size_t next = 0; next < reached.size(); ++next) {
    all.push_back(&facts_in(*reached[next]));
    for (const FunctionDecl* callee : all.back()->callees) {
      if (reached.size() < max_callees && !llvm::is_contained(reached, callee) &&
          effects_.visible(callee, function) != nullptr) {
        reached.push_back(callee);
      }
    }
  }
  return all;
}

Plan Planner::plan(const Outline& outline) {
  assert(outline.function != nullptr && outline.function->hasBody() &&
         "only a definition has a plan");
  const FunctionDecl& function = *outline.function;
  Footprint contract = contract_of(function);
  Effects effects = effects_.of(function);
  add_asserted_reads(function, contract, effects);
  add_chosen_elements(effects);
  return FunctionPlanner(outline, settings_, facts_with_callees(function), effects, union_tags_,
                         constants_)
      .plan(std::move(contract), linked_types_, handles_.of(function));
}

} // namespace tacit::instrumenter

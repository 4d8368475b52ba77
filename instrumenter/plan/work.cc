// A function is *at work* on the types that its variables lead to, and on those whose links its own
// body sets. While it is, those objects may be inconsistent, and are not walked. A function that
// drives the program, such as `main`, is at work on nothing, or no object would ever be walked.
#include "instrumenter/plan/work.h"

#include "instrumenter/plan/library_types.h"
#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/type_layout.h"
#include "trace/model/point.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace tacit::instrumenter {

using namespace trace;

namespace {

using namespace clang;

void add_reachable(const LinkedType* type, abi::TypeSet& set) {
  for (const LinkedType* each :
       type == nullptr ? std::vector<const LinkedType*>() : type->reachable()) {
    set.add(each->bit());
  }
}

/// Finds what a body does to the fields of linked types.
class LinkUses {
public:
  LinkUses(const FunctionDecl& function, LinkedTypes& types, WorkPlan& work)
      : context_(function.getASTContext()), types_(types), work_(work) {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
      note_write(constructor->getFunctionObjectParameterType());
      for (const CXXCtorInitializer* initializer : constructor->inits()) {
        visit(initializer->getInit(), /*is_read=*/false);
      }
    }
    visit(function.getBody(), /*is_read=*/false);
  }

  /// The variables with static storage that it names.
  std::set<const VarDecl*> globals;

private:
  void note_write(QualType type) {
    if (const LinkedType* linked = types_.find(type)) {
      work_.writes.add(linked->bit());
    }
  }

  /// A place that is not plainly read may be written, now or through its address.
  void visit(const Stmt* statement, bool is_read) {
    if (statement == nullptr) {
      return;
    }
    bool passes_on = isa<ParenExpr, ArraySubscriptExpr>(statement) && is_read;
    if (const auto* cast = dyn_cast<ImplicitCastExpr>(statement)) {
      passes_on =
          cast->getCastKind() == CK_LValueToRValue || cast->getType().isConstQualified() || is_read;
    } else if (const auto* member = dyn_cast<MemberExpr>(statement)) {
      visit_member(*member, is_read);
      passes_on = is_read && !member->isArrow();
    } else if (const auto* reference = dyn_cast<DeclRefExpr>(statement)) {
      const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
      if (variable != nullptr && variable->hasGlobalStorage()) {
        globals.insert(variable->getCanonicalDecl());
      }
    } else if (const auto* binary = dyn_cast<BinaryOperator>(statement);
               binary != nullptr && binary->getOpcode() == BO_Assign) {
      visit_assignment(*binary);
    }
    for (const Stmt* child : statement->children()) {
      visit(child, passes_on);
    }
  }

  void visit_member(const MemberExpr& member, bool is_read) {
    const auto* field = dyn_cast<FieldDecl>(member.getMemberDecl());
    if (field == nullptr || field->getParent()->isDependentType() || field->isInvalidDecl()) {
      return;
    }
    if (types_.target_of_link(field->getType()) != nullptr) {
      work_.link_offsets.insert(static_cast<uint32_t>(context_.getFieldOffset(field) / 8));
    }
    if (!is_read && !member.getType().isConstQualified()) {
      for (const Expr* object : {member.getBase(), member.getBase()->IgnoreParenImpCasts()}) {
        const QualType type = object->getType();
        note_write(type->isPointerType() ? type->getPointeeType() : type);
      }
    }
  }

  void visit_assignment(const BinaryOperator& assignment) {
    const Expr* place = assignment.getLHS()->IgnoreParens();
    const auto* reference = dyn_cast<DeclRefExpr>(place);
    const auto* variable = reference == nullptr ? nullptr : dyn_cast<VarDecl>(reference->getDecl());
    if (variable != nullptr && variable->hasLocalStorage() &&
        !variable->getType()->isReferenceType()) {
      return;
    }
    note_write(place->getType());
    const LinkedType* target = types_.target_of_link(place->getType());
    if (target == nullptr) {
      return;
    }
    work_.writes.add(target->bit());
    if (isa<MemberExpr>(place) &&
        assignment.getRHS()->isNullPointerConstant(context_, Expr::NPC_ValueDependentIsNotNull) ==
            Expr::NPCK_NotNull) {
      add_reachable(target, work_.holds);
    }
  }

  ASTContext& context_;
  LinkedTypes& types_;
  WorkPlan& work_;
};

/// Whether it overrides a method of a library or a framework, as the body of a test does.
bool is_called_by_framework(const FunctionDecl& function, const Settings& settings) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return method != nullptr &&
         llvm::any_of(method->overridden_methods(), [&](const CXXMethodDecl* base) {
           return !is_user_code(*base, settings) || !settings.selects_file(file_of(*base));
         });
}

/// Only an anchor with a type leads to an object.
WorkPlan::Anchor anchor_for(const WorkRoot& variable, LinkedTypes& types) {
  constexpr uint8_t max_pointers = 2;
  const Root& root = variable.root;
  const bool is_reference = variable.type->isReferenceType();
  const bool is_global = root.source == Root::Source::global;
  WorkPlan::Anchor anchor{.offset = root.offset};
  anchor.indirections = is_reference || root.by_address || is_global ? 1 : 0;
  QualType type = variable.type.getNonReferenceType();
  Path pointer = Path::named(variable.name);
  uint8_t pointers = 0;
  for (; pointers < max_pointers; ++pointers) {
    const RecordDecl* record = struct_of(type);
    const std::optional<LibraryType> smart =
        record == nullptr ? std::nullopt : library_type(*record);
    const bool is_smart = smart && smart->form == LibraryType::Form::pointer && smart->offset == 0;
    if (!is_smart && !type->isPointerType()) {
      break;
    }
    type = is_smart ? smart->element : type->getPointeeType();
    pointer = pointers == 0 ? pointer : pointer.then(Path::Move::target);
  }
  anchor.type = types.find(type);
  anchor.name = (pointers == 0 ? pointer.then(Path::Move::address) : pointer).text();
  anchor.prefix = pointer.then(pointers == 0 ? Path::Move::field : Path::Move::arrow).text();
  // A result that is not trivially copyable is built where it stays.
  anchor.is_copy = pointers == 0 && !is_reference && !is_global &&
                   !(root.source == Root::Source::result && root.by_address);
  anchor.is_argument = base::is_among(root.source, {Root::Source::variable, Root::Source::self}) &&
                       !root.by_address && anchor.indirections + pointers > 0;
  anchor.indirections += pointers;
  return anchor;
}

/// A probe may copy a global, and a copy has another address.
uint32_t place_address_of(Root global, Plan& plan) {
  global.by_address = true;
  global.offset = std::exchange(plan.frame_bytes, plan.frame_bytes + sizeof(void*));
  plan.probes[abi::exit_probe].roots.push_back(global);
  return global.offset;
}

void mark_walked(const LinkedType& type, FunctionSchema& schema) {
  std::set<Path> walked;
  for (const Variable& variable : type.schema.probes[0].variables) {
    walked.insert(variable.path);
  }
  for (const ObjectUse& use : schema.objects) {
    for (Probe& probe : use.type == type.name ? std::span(schema.probes) : std::span<Probe>()) {
      for (Variable& variable : probe.variables) {
        variable.is_walked =
            variable.is_walked || (variable.origin == use.origin && !variable.hidden &&
                                   walked.contains(path_in_type(variable.path, use)));
      }
    }
  }
}

} // namespace

void plan_work(const Outline& outline, std::span<const WorkRoot> roots, const Settings& settings,
               LinkedTypes& types, Plan& plan) {
  const FunctionDecl& function = *outline.function;
  WorkPlan& work = plan.work;
  const LinkUses body(function, types, work);
  const bool drives_program = function.isMain() || outline.run.has_value();
  QualType previous;
  for (const WorkRoot& each : roots) {
    WorkPlan::Anchor anchor = anchor_for(each, types);
    const bool is_self = each.root.source == Root::Source::self;
    const bool is_global = each.root.source == Root::Source::global;
    if (ends_an_array(each.name, each.type, std::exchange(previous, each.type)) ||
        anchor.type == nullptr) {
      continue;
    }
    mark_walked(*anchor.type, plan.schema);
    const bool is_test_fixture = is_self && is_called_by_framework(function, settings);
    const bool is_callees_global =
        is_global && !body.globals.contains(static_cast<const VarDecl*>(each.root.variable));
    if (drives_program || is_test_fixture || is_callees_global) {
      continue;
    }
    add_reachable(anchor.type, work.holds);
    anchor.offset = is_global ? place_address_of(each.root, plan) : anchor.offset;
    if (!(is_self && isa<CXXDestructorDecl>(function)) &&
        settings.selects_variable(Path::named(each.name),
                                  std::string(function_name(plan.schema.signature)))) {
      work.anchors.push_back(std::move(anchor));
    }
  }
  if (drives_program) {
    work = {};
  }
}

} // namespace tacit::instrumenter

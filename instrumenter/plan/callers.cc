// In `if (text[at] == '<') parse_tag(text, at)`, the caller's test is the callee's `requires`. The
// facts known at each call are translated into the callee's names, and those that all calls share
// remain. A caller in turn starts from the facts that its own callers ensure.
//
// The analysis runs twice. The first matches stores by name alone, and gives likely facts, which
// the samples must support. The second takes every unknown call or store through a pointer to
// change all memory, and ignores tests whose arithmetic may wrap. What it proves needs no more
// support.
#include "instrumenter/plan/callers.h"

#include "instrumenter/plan/exactness.h"
#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/outline.h"
#include "spec/expr/parser.h"
#include "spec/expr/printer.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace tacit::instrumenter {

using namespace clang;

namespace {

constexpr int max_caller_depth = 2;
constexpr int max_store_depth = 3;
constexpr size_t max_guards = 5;

template <typename Visit>
void for_each_statement(const Stmt* statement, const Visit& visit) {
  if (statement != nullptr) {
    visit(*statement);
    for (const Stmt* child : statement->children()) {
      for_each_statement(child, visit);
    }
  }
}

/// The variable or the field that is stored to, or through.
std::string name_stored_by(const Expr* target) {
  target = target->IgnoreParenCasts();
  if (const auto* member = dyn_cast<MemberExpr>(target)) {
    return member->getMemberDecl()->getNameAsString();
  }
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(target)) {
    return name_stored_by(subscript->getBase());
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(target)) {
    return name_stored_by(unary->getSubExpr());
  }
  const auto* reference = dyn_cast<DeclRefExpr>(target);
  return reference == nullptr ? "" : reference->getDecl()->getNameAsString();
}

/// Whether a store to it may change something of another name.
bool may_store_to_alias(const Expr& target) {
  const Expr* bare = target.IgnoreParenCasts();
  const auto* member = dyn_cast<MemberExpr>(bare);
  const auto* reference = dyn_cast<DeclRefExpr>(bare);
  const ValueDecl* named = member != nullptr      ? member->getMemberDecl()
                           : reference != nullptr ? reference->getDecl()
                                                  : nullptr;
  const auto* field = dyn_cast_or_null<FieldDecl>(named);
  return named == nullptr || !named->getType()->isScalarType() ||
         (field != nullptr && field->getParent()->isUnion());
}

Names stored_by_assigning(const Expr& target) {
  return {name_stored_by(&target), may_store_to_alias(target) ? any_memory : ""};
}

bool stores_nothing(const FunctionDecl& function) {
  return function.hasAttr<ConstAttr>() || function.hasAttr<PureAttr>();
}

Names declared_by(const Stmt& statement) {
  Names names;
  if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
    for (const Decl* decl : declarations->decls()) {
      if (const auto* local = dyn_cast<VarDecl>(decl)) {
        names.insert(local->getNameAsString());
      }
    }
  }
  return names;
}

Names locals_of(const FunctionDecl& function) {
  Names names;
  for (const ParmVarDecl* parameter : function.parameters()) {
    names.insert(parameter->getNameAsString());
  }
  for_each_statement(function.getBody(), [&](const Stmt& each) { names.merge(declared_by(each)); });
  return names;
}

/// `&x`, or `x` for a reference, which the callee may store to as a whole.
bool is_open_to_callee(const Expr& argument) {
  const auto* address = dyn_cast<UnaryOperator>(argument.IgnoreParenCasts());
  const Expr* object =
      address != nullptr && address->getOpcode() == UO_AddrOf ? address->getSubExpr() : &argument;
  return object->isLValue() && !object->getType().isConstQualified() &&
         !object->getType()->isRecordType();
}

/// Puts a caller's facts into the names of its callee.
class CalleeNames {
public:
  CalleeNames(const DirectCall& call, const Translator& translator, const Names& callers_locals,
              Certainty certainty)
      : callee_(*call.callee), callers_locals_(callers_locals),
        shares_object_(call.object != nullptr &&
                       isa<CXXThisExpr>(call.object->IgnoreParenImpCasts())) {
    for (unsigned i = 0; i < std::min<size_t>(call.arguments.size(), callee_.getNumParams()); ++i) {
      const bool keeps_value = certainty == Certainty::likely ||
                               has_exact_value(*call.arguments[i], callee_.getASTContext());
      if (const StringRef name = callee_.getParamDecl(i)->getName(); !name.empty() && keeps_value) {
        bind(*call.arguments[i], trace::Path::named(name.str()), translator);
      }
    }
    if (call.object != nullptr && !shares_object_) {
      bind(*call.object, {}, translator);
    }
  }

  /// Null if it names something that the callee is not given.
  [[nodiscard]] spec::Expr renamed(const spec::Expr& expr) const {
    for (const Binding& each : bindings_) {
      if (const trace::Path path = each.path_for(expr); !path.empty()) {
        return spec::make({.op = spec::Op::variable, .path = path});
      }
    }
    if (expr->op == spec::Op::variable) {
      return is_shared_member(expr->path.root()) ? expr : nullptr;
    }
    spec::Node node = *expr;
    for (spec::Expr& operand : node.operands) {
      operand = renamed(operand);
      if (operand == nullptr) {
        return nullptr;
      }
    }
    return spec::make(std::move(node));
  }

private:
  struct Binding {
    spec::Expr argument;
    bool is_by_address;
    trace::Path parameter; ///< empty for the object of a method

    /// Empty unless the value is the argument, or is reached through it.
    [[nodiscard]] trace::Path path_for(const spec::Expr& value) const {
      using Move = trace::Path::Move;
      if (spec::are_same(value, argument)) {
        return is_by_address && !parameter.empty() ? parameter.then(Move::target) : parameter;
      }
      const size_t shared = argument->path.steps().size();
      if (value->op != spec::Op::variable || argument->op != spec::Op::variable ||
          value->path.steps().size() <= shared ||
          value->path.first_steps(shared) != argument->path) {
        return {};
      }
      trace::Path path = parameter;
      for (const auto& [move, name] : value->path.steps().subspan(shared)) {
        const bool follows_address = is_by_address && path == parameter && move == Move::field;
        path = path.empty() ? trace::Path::named(name)
                            : path.then(follows_address ? Move::arrow : move, name);
      }
      return path;
    }
  };

  void bind(const Expr& argument, trace::Path parameter, const Translator& translator) {
    const auto* address = dyn_cast<UnaryOperator>(argument.IgnoreParenCasts());
    const bool is_by_address = address != nullptr && address->getOpcode() == UO_AddrOf;
    const Text text = translator.translate(is_by_address ? address->getSubExpr() : &argument);
    const spec::Expr value = text ? spec::try_parse(*text) : nullptr;
    if (value != nullptr && value->op != spec::Op::integer) {
      bindings_.push_back({value, is_by_address, std::move(parameter)});
    }
  }

  [[nodiscard]] bool is_shared_member(const std::string& name) const {
    return shares_object_ && !callers_locals_.contains(name) &&
           llvm::none_of(callee_.parameters(),
                         [&](const ParmVarDecl* each) { return each->getName() == name; });
  }

  const FunctionDecl& callee_;
  const Names& callers_locals_;
  bool shares_object_;
  std::vector<Binding> bindings_;
};

/// That the parameter has the argument's value, where that is a constant or a choice among some.
KnownFacts value_of_argument(const ParmVarDecl& parameter, const Expr* argument,
                             const Translator& translator) {
  KnownFacts known;
  if (const auto* choice = dyn_cast<ConditionalOperator>(argument->IgnoreParenImpCasts())) {
    known = value_of_argument(parameter, choice->getTrueExpr(), translator);
    known.join(value_of_argument(parameter, choice->getFalseExpr(), translator));
  } else if (const Text value = translator.constant(*argument)) {
    const spec::Expr name = spec::make(
        {.op = spec::Op::variable, .path = trace::Path::named(parameter.getNameAsString())});
    known.add(spec::make(spec::Op::equal, {name, spec::parse_expr(*value)}));
  }
  return known;
}

KnownFacts known_in_callee(const DirectCall& call, const KnownFacts& known,
                           const Translator& translator, const Names& callers_locals,
                           Certainty certainty) {
  KnownFacts result;
  const CalleeNames names(call, translator, callers_locals, certainty);
  for (const spec::Expr& fact : known.facts()) {
    if (const spec::Expr renamed = names.renamed(fact)) {
      result.add(renamed);
    }
  }
  // Another caller might pass another number, but is unlikely to pass another kind of thing.
  for (const auto [parameter, argument] : llvm::zip(call.callee->parameters(), call.arguments)) {
    if (parameter->getType()->isEnumeralType() && !parameter->getName().empty()) {
      const KnownFacts value = value_of_argument(*parameter, argument, translator);
      llvm::for_each(value.facts(), [&](const spec::Expr& fact) { result.add(fact); });
    }
  }
  return result;
}

/// A chain of `else if` leaves many such facts, which only describe the other branches.
bool rules_out_one_value(const spec::Expr& fact) {
  return fact->op == spec::Op::not_equal && fact->operands[1]->op == spec::Op::integer &&
         fact->operands[1]->integer != 0;
}

/// Whether it names a parameter or a member as such, and not only what those lead to.
bool names_a_root(const spec::Expr& fact) {
  return spec::has_node(fact, [](const spec::Node& node) {
    return node.op == spec::Op::variable && !node.path.has_fields();
  });
}

bool are_in_one_file(const FunctionDecl& a, const FunctionDecl& b) {
  const SourceManager& sources = a.getASTContext().getSourceManager();
  return sources.getFileID(sources.getExpansionLoc(a.getLocation())) ==
         sources.getFileID(sources.getExpansionLoc(b.getLocation()));
}

} // namespace

void Callers::note_uses(const Stmt* statement, Function user) {
  std::set<const Expr*> names_of_callees;
  for_each_statement(statement, [&](const Stmt& each) {
    if (const std::optional<DirectCall> call = as_direct_call(each)) {
      Uses& uses = (*uses_)[call->callee];
      // A header's function must be planned alike in every file that includes it.
      if (user != nullptr &&
          (is_in_main_file(*call->callee) || are_in_one_file(*user, *call->callee))) {
        uses.callers.insert(user);
      } else {
        uses.has_callers_elsewhere = true;
      }
    }
    const auto* name = dyn_cast<DeclRefExpr>(&each);
    const auto* named = name == nullptr ? nullptr : dyn_cast<FunctionDecl>(name->getDecl());
    if (const auto* call = dyn_cast<CallExpr>(&each)) {
      names_of_callees.insert(call->getCallee()->IgnoreParenImpCasts());
    } else if (named != nullptr && !names_of_callees.contains(name)) {
      (*uses_)[named->getDefinition()].is_called_indirectly = true;
    }
  });
}

void Callers::note_uses_by_globals(const DeclContext& scope) {
  for (const Decl* decl : scope.decls()) {
    if (const auto* global = dyn_cast<VarDecl>(decl)) {
      note_uses(global->getInit(), nullptr);
    } else if (isa<NamespaceDecl, LinkageSpecDecl>(decl) &&
               is_user_code(*decl, effects_.settings())) {
      note_uses_by_globals(*cast<DeclContext>(decl));
    }
  }
}

void Callers::find_uses(ASTContext& context) {
  uses_.emplace();
  note_uses_by_globals(*context.getTranslationUnitDecl());
  for_each_function(*context.getTranslationUnitDecl(), effects_.settings(),
                    [this](const FunctionDecl& user) {
                      if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&user)) {
                        for (const CXXCtorInitializer* each : constructor->inits()) {
                          note_uses(each->getInit(), &user);
                        }
                      }
                      note_uses(user.getBody(), &user);
                    });
}

bool Callers::has_known_callers(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  const bool is_private = function.getAccess() == AS_private && is_in_main_file(function);
  // The standard library's templates call operators.
  if ((function.isExternallyVisible() && !is_private) || function.isOverloadedOperator() ||
      (method != nullptr && method->isVirtual())) {
    return false;
  }
  if (!uses_) {
    find_uses(function.getASTContext());
  }
  return !(*uses_)[&function].is_called_indirectly;
}

Names Callers::stores_of(const FunctionDecl& function, int depth, const Stmt& statement) {
  const auto* binary = dyn_cast<BinaryOperator>(&statement);
  const auto* unary = dyn_cast<UnaryOperator>(&statement);
  Names names = declared_by(statement);
  if (binary != nullptr && binary->isAssignmentOp()) {
    names = stored_by_assigning(*binary->getLHS());
  } else if (unary != nullptr && unary->isIncrementDecrementOp()) {
    names = stored_by_assigning(*unary->getSubExpr());
  } else if (const std::optional<DirectCall> call = as_direct_call(statement)) {
    const FunctionDecl* body = depth > 0 ? effects_.visible(call->callee, function) : nullptr;
    if (body != nullptr) {
      names = lasting_stores_of(*body, depth - 1);
    } else if (const auto* method = dyn_cast<CXXMethodDecl>(call->callee);
               call->object != nullptr && method != nullptr && !method->isConst()) {
      names.insert(name_stored_by(call->object));
    }
    names.insert(body == nullptr && !stores_nothing(*call->callee) ? any_memory : "");
    for (const Expr* argument : call->arguments) {
      names.insert(is_open_to_callee(*argument) ? name_stored_by(argument) : "");
    }
  } else if (isa<CallExpr, AsmStmt, AtomicExpr, CXXDeleteExpr>(statement)) {
    names.insert(any_memory);
  }
  names.erase("");
  return names;
}

const Names& Callers::lasting_stores_of(const FunctionDecl& function, int depth) {
  const auto [entry, is_new] = lasting_stores_.try_emplace({&function, depth});
  Names& names = entry->second;
  if (is_new) {
    for_each_statement(function.getBody(),
                       [&](const Stmt& each) { names.merge(stores_of(function, depth, each)); });
    Names own = locals_of(function);
    for_each_statement(function.getBody(), [&](const Stmt& each) {
      if (const auto* member = dyn_cast<MemberExpr>(&each)) {
        own.erase(member->getMemberDecl()->getNameAsString()); // a local may be named as a field
      }
    });
    std::erase_if(names, [&](const std::string& name) { return own.contains(name); });
  }
  return names;
}

const Callers::KnownAtCalls& Callers::known_at_calls(const FunctionDecl& caller,
                                                     Certainty certainty, int depth) {
  const auto [entry, is_new] = known_at_calls_.try_emplace({&caller, certainty, depth});
  KnownAtCalls& by_callee = entry->second;
  if (!is_new) {
    return by_callee;
  }
  const Translator translator = Translator::with_locals(caller, facts_of_(caller));
  const Names locals = locals_of(caller);
  const auto note_call = [&](const DirectCall& call, const KnownFacts& known) {
    if (known.is_reachable() && has_known_callers(*call.callee)) {
      by_callee.try_emplace(call.callee, KnownFacts::unreachable())
          .first->second.join(known_in_callee(call, known, translator, locals, certainty));
    }
  };
  // Otherwise a mode that an outer caller has tested would become a precondition of every function
  // below it.
  KnownFacts inherited;
  const KnownFacts on_entry =
      depth > 0 ? known_on_entry(caller, certainty, depth - 1) : KnownFacts();
  for (const spec::Expr& fact : llvm::make_filter_range(on_entry.facts(), names_a_root)) {
    inherited.add(fact);
  }
  const UnsafeNames unsafe =
      certainty == Certainty::proved ? unsafe_names_in(caller) : UnsafeNames();
  const auto changed_by = [&](const Stmt& statement) {
    Names names = stores_of(caller, max_store_depth, statement);
    if (certainty == Certainty::likely) {
      names.erase(any_memory);
      return names;
    }
    if (names.contains(any_memory)) {
      names.insert(unsafe.aliased.begin(), unsafe.aliased.end());
    }
    names.insert(unsafe.ambiguous.begin(), unsafe.ambiguous.end());
    return names;
  };
  for_each_guarded_call(caller, translator, certainty, std::move(inherited), changed_by, note_call);
  return by_callee;
}

KnownFacts Callers::known_on_entry(const FunctionDecl& function, Certainty certainty, int depth) {
  if (!has_known_callers(function)) {
    return {};
  }
  KnownFacts known = KnownFacts::unreachable();
  for (const Function caller : (*uses_)[&function].callers) {
    const KnownAtCalls& calls = known_at_calls(*caller, certainty, depth);
    if (const auto found = calls.find(&function); found != calls.end()) {
      known.join(found->second);
    }
    if (known.is_reachable() && known.facts().empty()) {
      break;
    }
  }
  return known.is_reachable() ? known : KnownFacts();
}

void Callers::list(const FunctionDecl& function, trace::Footprint& footprint) {
  const KnownFacts known = known_on_entry(function, Certainty::likely, max_caller_depth);
  if (known.facts().empty()) {
    return;
  }
  const bool has_all_callers = !function.isExternallyVisible() &&
                               !(*uses_)[&function].has_callers_elsewhere &&
                               (is_in_main_file(function) || !function.isInlined());
  const KnownFacts proved = has_all_callers
                                ? known_on_entry(function, Certainty::proved, max_caller_depth)
                                : KnownFacts();
  std::vector<spec::Expr> facts{known.facts().back()};
  std::remove_copy_if(std::next(known.facts().rbegin()), known.facts().rend(),
                      std::back_inserter(facts), rules_out_one_value);
  std::ranges::stable_partition(facts, names_a_root);
  for (const spec::Expr& fact : llvm::ArrayRef(facts).take_front(max_guards)) {
    const bool is_proved = llvm::any_of(proved.facts(), std::bind_front(spec::are_same, fact));
    (is_proved ? footprint.needs : footprint.assumptions).push_back(spec::print(fact));
  }
}

} // namespace tacit::instrumenter

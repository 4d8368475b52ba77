// Finds a function's effects by abstract interpretation of its body: where each pointer may point,
// and where each integer came from. The analysis is flow-insensitive. A local stands for all that
// is ever assigned to it, so the body is walked twice, and no control-flow graph is needed. A call
// adds the callee's effects, with the arguments in place of its parameters.
//
// The result only chooses what is worth recording and stating. Every line is still tested on the
// samples, so a missed or invented effect costs a line, and never makes one false.
#include "instrumenter/plan/effects.h"

#include "instrumenter/plan/call_effects.h"
#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/outline.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <span>

namespace tacit::instrumenter {

using namespace clang;

namespace {

constexpr size_t max_effects = 600;
constexpr size_t max_hops = 8;
constexpr size_t max_call_depth = 48;
constexpr int64_t max_offset = 2;

using Places = std::vector<Access>;

const VarDecl* local_in(const Expr* expression) {
  const auto* reference = dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts());
  const auto* variable = reference == nullptr ? nullptr : dyn_cast<VarDecl>(reference->getDecl());
  return variable != nullptr && variable->hasLocalStorage() &&
                 !variable->getType()->isReferenceType()
             ? variable
             : nullptr;
}

/// `off` in `off` and in `off + 1`.
const VarDecl* counter_in(const Expr* expression) {
  const auto* sum = dyn_cast<BinaryOperator>(expression->IgnoreParenImpCasts());
  return local_in(sum != nullptr && sum->isAdditiveOp() ? sum->getLHS() : expression);
}

class BodyWalker {
public:
  BodyWalker(const FunctionDecl& function, EffectFinder& finder)
      : function_(function), finder_(finder) {
    const auto* method = dyn_cast<CXXMethodDecl>(&function);
    if (method != nullptr && method->getParent()->isLambda()) {
      method->getParent()->getCaptureFields(captures_, captured_this_);
    }
  }

  Effects walk() {
    for (int pass = 0; pass < 2; ++pass) {
      effects_ = {};
      assigned_.clear();
      if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function_)) {
        for (const CXXCtorInitializer* initializer : constructor->inits()) {
          initialize(*initializer);
        }
      }
      visit(function_.getBody());
    }
    return std::move(effects_);
  }

private:
  void touch(const Places& places, bool writes, QualType type) {
    for (const Access& place : places) {
      effects_.add({.access = place,
                    .read = writes ? never : Distance{0},
                    .written = writes ? Distance{0} : never,
                    .is_whole = type->isRecordType()});
    }
  }

  /// A member of a union means something only under its tag, whether or not this code tests that.
  void read_tags(const Places& objects, const RecordDecl& record) {
    for (const FieldDecl* field : record.fields()) {
      const QualType type = field->getType();
      const bool is_tag =
          type->isEnumeralType() ||
          type.getCanonicalType().getUnqualifiedType() == function_.getASTContext().CharTy ||
          (type->isIntegerType() && llvm::is_contained({"tag", "type", "kind"}, field->getName()));
      for (const Access& object : is_tag ? objects : Places()) {
        effects_.add({.access = object.then({Hop::Kind::field, field}), .read = 0});
      }
    }
  }

  void initialize(const CXXCtorInitializer& initializer) {
    const Value given = value(initializer.getInit());
    if (const FieldDecl* field = initializer.getMember()) {
      touch({Access().then({Hop::Kind::field, field})}, /*writes=*/true, field->getType());
      escape(given);
    }
  }

  /// Whoever gets the pointer may look at its target.
  void escape(const Value& stored) {
    for (const Access& target : stored.targets) {
      effects_.add({.access = target, .read = 1});
    }
  }

  /// Accesses through a field of a local object are not tracked, and may be writes.
  void note_untracked_write(const Value& stored, QualType type) {
    if (!type.isNull() && type->isPointerType() && !type->getPointeeType().isConstQualified() &&
        !stored.targets.empty()) {
      effects_.is_cut_short = true;
    }
  }

  void visit(const Stmt* statement) {
    if (statement == nullptr) {
      return;
    }
    if (const auto* expression = dyn_cast<Expr>(statement)) {
      value(expression);
    } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl* decl : declarations->decls()) {
        if (const auto* local = dyn_cast<VarDecl>(decl);
            local != nullptr && local->hasLocalStorage()) {
          declare(*local);
        }
      }
    } else if (const auto* returned = dyn_cast<ReturnStmt>(statement)) {
      merge(effects_.result, bound_to(function_.getReturnType(), returned->getRetValue()));
    } else if (const auto* region = dyn_cast<CapturedStmt>(statement)) {
      visit(region->getCapturedStmt());
    } else {
      visit_children(*statement);
    }
  }

  /// Only the statements of a block are sure to run after one another.
  void visit_children(const Stmt& statement) {
    const std::set<std::string> before = effects_.overwritten;
    for (const Stmt* child : statement.children()) {
      visit(child);
      if (!isa<CompoundStmt>(statement)) {
        effects_.overwritten = before;
      }
    }
    effects_.overwritten = before;
  }

  /// The value that initialises something of that type.
  Value bound_to(QualType type, const Expr* expression) {
    if (expression == nullptr) {
      return {};
    }
    return type->isReferenceType() ? Value{.targets = place(expression)} : value(expression);
  }

  void declare(const VarDecl& local) {
    if (local.hasInit()) {
      assign_local(local, bound_to(local.getType(), local.getInit()));
    }
    if (const auto* cleanup = local.getAttr<CleanupAttr>()) {
      add_cleanup(cleanup->getFunctionDecl(), locals_[&local], function_, finder_, effects_);
    }
  }

  void assign_local(const VarDecl& local, Value given) {
    Value& known = locals_[&local];
    const bool is_first = !is_own_parameter(local) && assigned_.insert(&local).second;
    if (!is_first) {
      changing_.insert(&local);
    }
    // `node = node->next` walks a list.
    std::erase_if(given.targets, [&](const Access& target) {
      const Access link{target.root,
                        {target.hops.begin(), target.hops.end() - (target.hops.empty() ? 0 : 1)}};
      const bool walks = link.hops.size() > 1 && link.hops.back().field != nullptr &&
                         llvm::any_of(loaded(local).targets, [&](const Access& each) {
                           return each.then(link.hops.back()).key() == link.key();
                         });
      if (walks) {
        effects_.add({.access = link, .read = 0, .is_walk = true});
      }
      return walks;
    });
    std::erase_if(given.indices,
                  [&](const Index& index) { return index.source == nullptr || !is_first; });
    merge(known, given);
  }

  /// The value of a local, or of a parameter that may have been assigned to.
  Value loaded(const VarDecl& variable) {
    Value result =
        is_own_parameter(variable) ? stored_at({Access{&variable}}, variable.getType()) : Value{};
    merge(result, locals_[&variable]);
    if (changing_.contains(&variable)) {
      llvm::for_each(result.indices, [](Index& each) { each.is_start_of_range = true; });
      const QualType pointee = variable.getType()->getPointeeType();
      for (Access& target :
           !pointee.isNull() && !pointee->isCharType() ? result.targets : std::span<Access>()) {
        // A `void *` that is assigned to may point to another type from then on.
        const bool has_moved =
            !target.hops.empty() && (target.hops.back().kind == Hop::Kind::element ||
                                     (pointee->isVoidType() && is_own_parameter(variable)));
        target = has_moved ? target.shifted(nullptr) : target;
      }
    }
    return result;
  }

  [[nodiscard]] bool is_own_parameter(const VarDecl& variable) const {
    return isa<ParmVarDecl>(variable) && variable.getDeclContext() == &function_;
  }

  Places place_of_variable(const ValueDecl& decl) {
    const auto* variable = dyn_cast<VarDecl>(&decl);
    if (const FieldDecl* field = captures_.lookup(&decl)) {
      return {Access().then({Hop::Kind::field, field})};
    }
    if (variable == nullptr) {
      return {};
    }
    if (variable->hasGlobalStorage() || is_own_parameter(*variable)) {
      return {Access{variable->hasGlobalStorage() ? variable->getCanonicalDecl() : variable}};
    }
    return variable->getType()->isReferenceType() ? locals_[variable].targets : Places();
  }

  Places targets(const Expr* pointer) {
    Places places = value(pointer).targets;
    const QualType type = pointer->getType()->getPointeeType();
    for (Access& each : places) {
      if (!each.hops.empty() && each.hops.back().kind != Hop::Kind::field &&
          each.hops.back().type.isNull()) {
        each.hops.back().type = type;
      }
    }
    return places;
  }

  /// A scan of a text is represented by the characters where it begins, and where the code stores
  /// that it ended.
  Value index_in_text(const Expr* expression) {
    Value index = value(expression);
    llvm::for_each(index.indices, [](Index& each) { each.is_start_of_range = false; });
    for (const Index& each : std::vector(index.indices)) {
      if (each.source != nullptr && each.offset > 0) {
        merge(index, {.indices = {{each.source, 0}}});
      }
    }
    for (const Access& outlet : stored_to_[counter_in(expression)].targets) {
      const auto source = std::make_shared<const Access>(outlet);
      index.indices.insert(index.indices.end(), {{source, 0}, {source, -1}});
    }
    return index;
  }

  /// Where an lvalue is. Nothing is read or written there yet.
  Places place(const Expr* expression) {
    expression = expression->IgnoreParens();
    if (const auto* reference = dyn_cast<DeclRefExpr>(expression)) {
      return place_of_variable(*reference->getDecl());
    }
    if (const auto* member = dyn_cast<MemberExpr>(expression)) {
      Places places = member->isArrow() ? targets(member->getBase()) : place(member->getBase());
      const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
      if (field == nullptr) {
        return place_of_variable(*member->getMemberDecl());
      }
      effects_.fields.insert(field);
      std::erase_if(places, [](const Access& each) { return each.hops.size() >= max_hops; });
      if (field->getType()->isUnionType()) {
        read_tags(places, *field->getParent());
      }
      llvm::for_each(places, [&](Access& each) { each.hops.push_back({Hop::Kind::field, field}); });
      return places;
    }
    if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(expression)) {
      const Places first = targets(subscript->getBase());
      const bool is_text = subscript->getType()->isCharType();
      return shifted(first,
                     is_text ? index_in_text(subscript->getIdx()) : value(subscript->getIdx()));
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(expression);
        unary != nullptr && unary->getOpcode() == UO_Deref) {
      return targets(unary->getSubExpr());
    }
    if (const auto* cast = dyn_cast<CastExpr>(expression); cast != nullptr && cast->isGLValue()) {
      return place(cast->getSubExpr());
    }
    if (const auto* full = dyn_cast<FullExpr>(expression)) {
      return place(full->getSubExpr());
    }
    const Value result = compute(expression);
    return isa<CallExpr, ConditionalOperator>(expression) && expression->isGLValue()
               ? result.targets
               : Places();
  }

  /// The value of any expression. An lvalue is read.
  Value value(const Expr* expression) {
    if (expression == nullptr || isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(expression)) {
      return {};
    }
    expression = expression->IgnoreParens();
    const bool is_stored = isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, UnaryOperator, CallExpr,
                               ConditionalOperator>(expression);
    const auto* unary = dyn_cast<UnaryOperator>(expression);
    if (!is_stored || !expression->isGLValue() ||
        (unary != nullptr && unary->getOpcode() != UO_Deref)) {
      return compute(expression);
    }
    const Places places = place(expression);
    touch(places, /*writes=*/false, expression->getType());
    const VarDecl* local = local_in(expression);
    return local != nullptr && !captures_.contains(local)
               ? loaded(*local)
               : stored_at(places, expression->getType());
  }

  static std::optional<int64_t> small_constant(const Expr& expression) {
    if (!isa<IntegerLiteral>(expression)) {
      return std::nullopt;
    }
    const llvm::APInt number = cast<IntegerLiteral>(expression).getValue();
    return number.ule(max_offset) ? std::optional(static_cast<int64_t>(number.getZExtValue()))
                                  : std::nullopt;
  }

  Value compute(const Expr* expression) {
    if (const std::optional<int64_t> constant = small_constant(*expression)) {
      return {.indices = {{nullptr, *constant}}};
    }
    if (isa<CXXThisExpr>(expression)) {
      return {.targets = {captured_this_ == nullptr
                              ? Access()
                              : Access().then({Hop::Kind::field, captured_this_}).then({})}};
    }
    if (const auto* cast = dyn_cast<CastExpr>(expression)) {
      return convert(*cast);
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(expression)) {
      return compute_unary(*unary);
    }
    if (const auto* binary = dyn_cast<BinaryOperator>(expression)) {
      return binary->isAssignmentOp() ? assign(*binary) : compute_binary(*binary);
    }
    if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
      value(choice->getCond());
      Value either;
      for (const Expr* each : {choice->getTrueExpr(), choice->getFalseExpr()}) {
        merge(either, choice->isGLValue() ? Value{.targets = place(each)} : value(each));
      }
      return either;
    }
    if (isa<CallExpr, CXXConstructExpr>(expression)) {
      return call(*expression);
    }
    return compute_children(*expression);
  }

  /// A node that only wraps another has its value.
  Value compute_children(const Expr& expression) {
    std::vector<Value> values;
    for (const Stmt* child : expression.children()) {
      if (const auto* operand = dyn_cast_or_null<Expr>(child)) {
        values.push_back(value(operand));
      } else {
        visit(child);
      }
    }
    if (const auto* list = dyn_cast<InitListExpr>(&expression)) {
      for (const auto& [each, operand] : llvm::zip(values, list->inits())) {
        escape(each);
        note_untracked_write(each, operand == nullptr ? QualType() : operand->getType());
      }
    }
    return values.size() == 1 ? values[0] : Value{};
  }

  Value convert(const CastExpr& cast) {
    if (cast.getCastKind() == CK_ArrayToPointerDecay) {
      return stored_at(place(cast.getSubExpr()), cast.getType());
    }
    if (cast.getCastKind() == CK_ToVoid && cast.getSubExpr()->IgnoreParenImpCasts()->isGLValue()) {
      place(cast.getSubExpr()->IgnoreParenImpCasts()); // `(void) unused`
      return {};
    }
    Value result = value(cast.getSubExpr());
    // An index was counted in elements of another type.
    for (Access& target : result.targets) {
      if (cast.getCastKind() == CK_BitCast && !cast.getType()->isVoidPointerType() &&
          !target.hops.empty() && target.hops.back().kind == Hop::Kind::element) {
        target = target.shifted(nullptr);
      }
    }
    return result;
  }

  /// `x++` or `x += n`. Returns the value before.
  Value step(const Expr* operand) {
    Value before = value(operand);
    if (const VarDecl* local = local_in(operand); local != nullptr && !captures_.contains(local)) {
      changing_.insert(local);
      merge(locals_[local], {.targets = shifted(before.targets, {})});
    } else {
      touch(place(operand), /*writes=*/true, operand->getType());
    }
    return before;
  }

  Value compute_unary(const UnaryOperator& unary) {
    if (unary.getOpcode() == UO_AddrOf) {
      return {.targets = place(unary.getSubExpr())};
    }
    if (unary.isIncrementDecrementOp()) {
      const Value before = step(unary.getSubExpr());
      return unary.isPostfix() ? before
                               : sum(before, {.indices = {{nullptr, 1}}}, unary.isIncrementOp());
    }
    const Value operand = value(unary.getSubExpr());
    return unary.getOpcode() == UO_Minus ? sum({.indices = {Index()}}, operand, false) : Value{};
  }

  static Value sum(const Value& left, Value right, bool adds) {
    if (!adds) {
      std::erase_if(right.indices, [](const Index& each) { return each.source != nullptr; });
      llvm::for_each(right.indices, [](Index& each) { each.offset = -each.offset; });
    }
    Value result{.targets = shifted(left.targets, right)};
    for (const Index& a : left.indices) {
      for (const Index& b : right.indices) {
        if ((a.source == nullptr || b.source == nullptr) &&
            std::abs(a.offset + b.offset) <= max_offset) {
          merge(result,
                {.indices = {{a.source != nullptr ? a.source : b.source, a.offset + b.offset,
                              a.is_start_of_range || b.is_start_of_range}}});
        }
      }
    }
    return result;
  }

  Value compute_binary(const BinaryOperator& binary) {
    const bool moves_a_pointer = binary.isAdditiveOp() && binary.getType()->isPointerType();
    const Value left =
        moves_a_pointer ? Value{.targets = targets(binary.getLHS())} : value(binary.getLHS());
    const Value right = value(binary.getRHS());
    if (binary.isAdditiveOp() && !binary.getRHS()->getType()->isPointerType()) {
      return sum(left, right, binary.getOpcode() == BO_Add);
    }
    return binary.isCommaOp() ? right : Value{};
  }

  Value assign(const BinaryOperator& assignment) {
    Value given = value(assignment.getRHS());
    if (assignment.isCompoundAssignmentOp()) {
      step(assignment.getLHS());
      return {};
    }
    if (const VarDecl* local = local_in(assignment.getLHS());
        local != nullptr && !captures_.contains(local)) {
      assign_local(*local, given);
      return given;
    }
    const Places places = place(assignment.getLHS());
    touch(places, /*writes=*/true, assignment.getType());
    if (places.size() == 1 && !places[0].has(Hop::Kind::element) &&
        !places[0].has(Hop::Kind::any)) {
      effects_.overwritten.insert(places[0].key());
    }
    escape(given);
    if (places.empty()) {
      note_untracked_write(given, assignment.getRHS()->getType());
    }
    if (const VarDecl* counter = counter_in(assignment.getRHS());
        counter != nullptr && assignment.getType()->isIntegerType() &&
        llvm::none_of(places, [](const Access& each) {
          return each.has(Hop::Kind::element) || each.has(Hop::Kind::any);
        })) {
      merge(stored_to_[counter], {.targets = places});
    }
    return given;
  }

  Argument argument(const Expr* expression) {
    const Expr* bare = expression->IgnoreUnlessSpelledInSource();
    const bool is_copied =
        bare->isGLValue() && bare->getType()->isRecordType() && !isa<CXXConstructExpr>(bare);
    if (!expression->isGLValue() && !is_copied) {
      const bool is_pointer = expression->getType()->isPointerType();
      return {.type = expression->getType(),
              .value = is_pointer ? Value{.targets = targets(expression)} : value(expression)};
    }
    if (isa<MaterializeTemporaryExpr>(expression) && !is_copied) {
      return {.type = expression->getType(), .value = value(expression)};
    }
    Argument result{.type = expression->getType(), .places = place(is_copied ? bare : expression)};
    const VarDecl* local = local_in(is_copied ? bare : expression);
    result.value = local != nullptr ? loaded(*local) : stored_at(result.places, result.type);
    return result;
  }

  Value call(const Expr& expression) {
    Call call;
    ArrayRef<const Expr*> arguments;
    if (const auto* construction = dyn_cast<CXXConstructExpr>(&expression)) {
      call.callee = construction->getConstructor();
      arguments = {construction->getArgs(), construction->getNumArgs()};
    } else {
      const auto& plain = cast<CallExpr>(expression);
      call.callee = plain.getDirectCallee();
      arguments = {plain.getArgs(), plain.getNumArgs()};
      if (const auto* member = dyn_cast<CXXMemberCallExpr>(&plain);
          member != nullptr && call.callee != nullptr) {
        const Expr* object = member->getImplicitObjectArgument();
        call.object = object->getType()->isPointerType() ? Argument{.places = targets(object)}
                                                         : argument(object);
      } else if (isa<CXXOperatorCallExpr>(plain) && isa_and_nonnull<CXXMethodDecl>(call.callee)) {
        call.object = argument(arguments.front());
        arguments = arguments.drop_front();
      } else if (call.callee == nullptr) {
        value(plain.getCallee());
      }
    }
    for (const Expr* each : arguments) {
      call.arguments.push_back(argument(each));
    }
    return add_call(call, function_, finder_, effects_);
  }

  const FunctionDecl& function_;
  EffectFinder& finder_;
  llvm::DenseMap<const ValueDecl*, FieldDecl*> captures_;
  FieldDecl* captured_this_ = nullptr;
  std::map<const VarDecl*, Value> locals_;
  std::set<const VarDecl*> assigned_;         ///< so far in this pass
  std::set<const VarDecl*> changing_;         ///< after they were first given a value
  std::map<const VarDecl*, Value> stored_to_; ///< where each local's value is stored
  Effects effects_;
};

} // namespace

void Effects::add(const Effect& effect) {
  const std::string key = effect.access.key();
  if (effect.written == never && !effect.is_walk && overwritten.contains(key)) {
    return;
  }
  const auto known = by_key.find(key);
  if (known != by_key.end()) {
    Effect& merged = known->second;
    merged.read = std::min(merged.read, effect.read);
    merged.written = std::min(merged.written, effect.written);
    merged.is_whole = merged.is_whole || effect.is_whole;
    merged.is_assumed = merged.is_assumed || effect.is_assumed;
    merged.is_walk = merged.is_walk || effect.is_walk;
  } else if (effect.access.hops.size() <= max_hops &&
             (by_key.size() < max_effects || std::min(effect.read, effect.written) == 0)) {
    by_key.emplace(key, effect);
  } else {
    is_cut_short = true;
  }
}

const Effects& EffectFinder::of(const FunctionDecl& function) {
  const auto [entry, is_new] = known_.try_emplace(&function);
  if (is_new && depth_ < max_call_depth) {
    ++depth_;
    entry->second = BodyWalker(function, *this).walk();
    --depth_;
  }
  return entry->second;
}

const FunctionDecl* EffectFinder::visible(const FunctionDecl* callee,
                                          const FunctionDecl& caller) const {
  const FunctionDecl* definition = callee == nullptr ? nullptr : callee->getDefinition();
  const bool is_visible = definition != nullptr && definition->getBody() != nullptr &&
                          is_user_code(*definition, settings_) &&
                          (is_in_main_file(caller) || !is_in_main_file(*definition));
  return is_visible ? definition : nullptr;
}

} // namespace tacit::instrumenter

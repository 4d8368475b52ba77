#include "instrumenter/plan/outline.h"

#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>

#include <map>
#include <set>

namespace tacit::instrumenter {
namespace {

using namespace clang;

/// The rest of an annotation that tacit.h put on a declaration.
std::optional<std::string> annotation(const Decl& decl, StringRef prefix) {
  for (const AnnotateAttr* attribute : decl.specific_attrs<AnnotateAttr>()) {
    if (attribute->getAnnotation().starts_with(prefix)) {
      return attribute->getAnnotation().substr(prefix.size()).str();
    }
  }
  return std::nullopt;
}

bool can_be_instrumented(const FunctionDecl& function) {
  return function.doesThisDeclarationHaveABody() && !function.isDependentContext() &&
         !function.isInvalidDecl() && !function.isDefaulted() && !function.isConsteval() &&
         !function.hasAttr<NakedAttr>() && !function.isImplicit() &&
         isa_and_nonnull<CompoundStmt, CXXTryStmt, CoroutineBodyStmt>(function.getBody());
}

void collect_references(const Stmt* statement, std::map<const Decl*, SourceLocation>& last_use) {
  if (statement == nullptr) {
    return;
  }
  if (const auto* reference = dyn_cast<DeclRefExpr>(statement)) {
    last_use[reference->getDecl()] = reference->getLocation();
  }
  for (const Stmt* child : statement->children()) {
    collect_references(child, last_use);
  }
}

template <typename Place>
void number_ties(std::vector<Place>& places) {
  std::map<std::string, int> seen;
  for (Place& place : places) {
    const int ordinal = ++seen[place.text];
    place.text += ordinal == 1 ? "" : " #" + std::to_string(ordinal);
  }
}

class Outliner {
public:
  Outliner(Outline& outline, bool with_loops)
      : outline_(outline), context_(outline.function->getASTContext()), with_loops_(with_loops),
        in_scope_(outline.function->param_begin(), outline.function->param_end()) {
    if (with_loops) {
      collect_references(outline.function->getBody(), last_use_);
    }
  }

  void visit(Stmt*& place) {
    Stmt* statement = place;
    if (statement == nullptr || isa<LambdaExpr, BlockExpr, CapturedStmt>(statement)) {
      return;
    }
    auto* attributed = dyn_cast<AttributedStmt>(statement);
    if (const auto* returned =
            dyn_cast<ReturnStmt>(attributed == nullptr ? statement : attributed->getSubStmt())) {
      outline_.returns.push_back({returned, &place, statement_text(*returned, context_),
                                  line_of(returned->getBeginLoc(), context_)});
      return;
    }
    const size_t outer = in_scope_.size();
    for (Stmt*& child : statement->children()) {
      if (with_loops_ && child != nullptr && child == body_of_loop(*statement)) {
        add_loop(*statement);
      }
      visit(child);
    }
    in_scope_.resize(outer);
    if (auto* declarations = dyn_cast<DeclStmt>(statement)) {
      declare(*declarations);
    }
  }

private:
  [[nodiscard]] const Stmt* body_of_loop(const Stmt& statement) const {
    if (const auto* repeated = dyn_cast<DoStmt>(&statement)) {
      const std::optional<llvm::APSInt> constant =
          repeated->getCond()->getIntegerConstantExpr(context_);
      return constant && constant->isZero() ? nullptr : repeated->getBody();
    }
    if (const auto* counted = dyn_cast<ForStmt>(&statement)) {
      return counted->getBody();
    }
    if (const auto* ranged = dyn_cast<CXXForRangeStmt>(&statement)) {
      return ranged->getBody();
    }
    const auto* tested = dyn_cast<WhileStmt>(&statement);
    return tested == nullptr ? nullptr : tested->getBody();
  }

  void add_loop(Stmt& loop) {
    Outline::Inner inner{
        &loop, nullptr, statement_text(loop, context_), line_of(loop.getBeginLoc(), context_), {}};
    const SourceManager& sources = context_.getSourceManager();
    std::set<StringRef> names;
    for (VarDecl* local : llvm::reverse(in_scope_)) {
      const auto use = last_use_.find(local);
      const bool live = isa<ParmVarDecl>(local) ||
                        (use != last_use_.end() &&
                         !sources.isBeforeInTranslationUnit(use->second, loop.getBeginLoc()));
      if (!local->getName().empty() && names.insert(local->getName()).second && live) {
        inner.locals.emplace(inner.locals.begin(), local->getName().str(), local);
      }
    }
    outline_.inner.push_back(std::move(inner));
  }

  void declare(DeclStmt& declarations) {
    for (Decl* decl : declarations.decls()) {
      auto* local = dyn_cast<VarDecl>(decl);
      if (local == nullptr || !local->hasLocalStorage() || local->isImplicit()) {
        continue;
      }
      if (const std::optional<std::string> expression = annotation(*local, "tacit.value:")) {
        recorded_.emplace_back(*expression, local);
      } else if (const std::optional<std::string> label = annotation(*local, "tacit.point:")) {
        outline_.inner.push_back({nullptr, local, *label, line_of(local->getLocation(), context_),
                                  std::exchange(recorded_, {})});
      } else if (!local->getType()->isVariablyModifiedType()) {
        in_scope_.push_back(local);
      }
    }
  }

  Outline& outline_;
  const ASTContext& context_;
  bool with_loops_;
  std::vector<VarDecl*> in_scope_;
  std::vector<std::pair<std::string, VarDecl*>> recorded_;
  std::map<const Decl*, SourceLocation> last_use_;
};

bool can_fall_off_the_end(const FunctionDecl& function) {
  const auto* body = dyn_cast<CompoundStmt>(function.getBody());
  return (function.getReturnType()->isVoidType() || function.isMain()) &&
         (body == nullptr || !isa_and_nonnull<ReturnStmt>(body->body_back()));
}

std::optional<Outline::Run> run_of(const FunctionDecl& function, const std::string& name,
                                   const Settings& settings) {
  if (!matches_name(settings.run_functions, name) || isa<CoroutineBodyStmt>(function.getBody())) {
    return std::nullopt;
  }
  const ASTContext& context = function.getASTContext();
  for (const ParmVarDecl* parameter : function.parameters()) {
    // A fuzz target's data is no string, and its length follows it.
    if (context.hasSameUnqualifiedType(parameter->getType(),
                                       context.getPointerType(context.CharTy.withConst())) &&
        name != "LLVMFuzzerTestOneInput") {
      return Outline::Run{name, function.param_size(), parameter->getFunctionScopeIndex()};
    }
  }
  return Outline::Run{name};
}

} // namespace

bool is_user_code(const Decl& decl, const Settings& settings) {
  return is_user_code(decl.getLocation(), decl.isFromASTFile(), decl.getASTContext(), settings);
}

bool is_user_code(SourceLocation place, bool is_precompiled, const ASTContext& context,
                  const Settings& settings) {
  const SourceManager& sources = context.getSourceManager();
  const SourceLocation location = sources.getExpansionLoc(place);
  if (location.isInvalid() || !sources.isInSystemHeader(location)) {
    return location.isValid();
  }
  // CMake declares all that it precompiles to be a system header, so there the path decides.
  if (is_precompiled && !settings.system_folders.empty() &&
      !matches_path(settings.system_folders, file_of(place, context))) {
    return true;
  }
  return !settings.system_headers.empty() &&
         matches_path(settings.system_headers, file_of(place, context));
}

void for_each_function(Decl& decl, const Settings& settings,
                       const std::function<void(FunctionDecl&)>& visit) {
  const auto descend = [&](Decl* inner) { for_each_function(*inner, settings, visit); };
  if (const auto* befriended = dyn_cast<FriendDecl>(&decl)) {
    if (befriended->getFriendDecl() != nullptr) {
      descend(befriended->getFriendDecl());
    }
    return;
  }
  // A template's own text is never changed: its instantiations are.
  if (auto* functions = dyn_cast<FunctionTemplateDecl>(&decl);
      functions != nullptr && is_user_code(decl, settings)) {
    for (FunctionDecl* function : functions->specializations()) {
      descend(function->getDefinition() == nullptr ? function : function->getDefinition());
    }
  } else if (auto* classes = dyn_cast<ClassTemplateDecl>(&decl)) {
    // A template of the library may have a partial specialisation of the user's.
    if (classes->isCanonicalDecl()) {
      llvm::for_each(classes->specializations(), descend);
    }
  }
  auto* scope = dyn_cast<DeclContext>(&decl);
  if (scope == nullptr || scope->isDependentContext()) {
    return;
  }
  if (isa<TagDecl, FunctionDecl>(decl) && !is_user_code(decl, settings)) {
    return;
  }
  llvm::for_each(scope->decls(), descend);
  if (auto* function = dyn_cast<FunctionDecl>(&decl);
      function != nullptr && can_be_instrumented(*function)) {
    visit(*function);
  }
}

Outline outline_of(FunctionDecl& function, const Settings& settings) {
  const std::string name = qualified_name(function);
  const std::string file = file_of(function);
  const bool is_wanted = !annotation(function, "tacit.ignore") &&
                         !function.hasAttr<NoInstrumentFunctionAttr>() &&
                         settings.selects_function(name);
  const bool is_selected = is_wanted && settings.selects_file(file);
  Outline outline{.function = &function,
                  .selected = is_selected && settings.has_probes,
                  .is_observed = settings.observes && is_wanted &&
                                 (is_selected || settings.observes_file(file)) &&
                                 !isa<CoroutineBodyStmt>(function.getBody()),
                  .run = run_of(function, name, settings)};
  if (!outline.selected) {
    return outline;
  }
  outline.code = code_of(function);
  Stmt* body = function.getBody();
  if (isa<CoroutineBodyStmt>(body)) {
    outline.is_coroutine = true;
    outline.returns.push_back(
        {nullptr, nullptr, "start", line_of(body->getBeginLoc(), function.getASTContext())});
    return outline;
  }
  Outliner(outline, matches_name(settings.loops, name)).visit(body);
  if (can_fall_off_the_end(function)) {
    outline.returns.push_back(
        {nullptr, nullptr, "end", line_of(body->getEndLoc(), function.getASTContext())});
  }
  number_ties(outline.returns);
  number_ties(outline.inner);
  return outline;
}

} // namespace tacit::instrumenter

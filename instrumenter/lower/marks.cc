// A place is marked by declaring an annotated local in a scope of its own. Unlike a call or an
// assignment, that is also valid where the function is evaluated as a constant.
#include "instrumenter/lower/marks.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/StmtCXX.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;

CompoundStmt* block(const ASTContext& context, ArrayRef<Stmt*> statements, const Stmt& around) {
  return CompoundStmt::Create(context, statements, FPOptionsOverride(), around.getBeginLoc(),
                              around.getEndLoc());
}

} // namespace

void Marks::annotate(VarDecl& variable, Mark mark) {
  const std::string text = "tacit.mark." + std::to_string(marks_.size());
  marks_.emplace(text, mark);
  variable.addAttr(AnnotateAttr::CreateImplicit(variable.getASTContext(), text, nullptr, 0,
                                                variable.getLocation()));
}

Stmt* Marks::marker(FunctionDecl& function, const Stmt& at, Mark mark) {
  ASTContext& context = function.getASTContext();
  const SourceLocation location = at.getBeginLoc();
  VarDecl* local =
      VarDecl::Create(context, &function, location, location, &context.Idents.get("__tacit_mark"),
                      context.IntTy, nullptr, SC_None);
  local->setImplicit();
  local->setInit(IntegerLiteral::Create(context, llvm::APInt(context.getIntWidth(context.IntTy), 0),
                                        context.IntTy, location));
  local->addAttr(NoDebugAttr::CreateImplicit(context));
  annotate(*local, mark);
  Stmt* declaration = new (context) DeclStmt(DeclGroupRef(local), location, location);
  return CompoundStmt::Create(context, declaration, FPOptionsOverride(), location, location);
}

void Marks::mark_body(FunctionDecl& function, const Outline& outline) {
  // A function's `try`, and a coroutine, have the block as their first child.
  Stmt* guarded = isa<CompoundStmt>(function.getBody()) ? nullptr : function.getBody();
  const auto* body =
      cast<CompoundStmt>(guarded != nullptr ? *guarded->child_begin() : function.getBody());
  SmallVector<Stmt*> statements{marker(function, *body, {Mark::Kind::function, &outline})};
  statements.append(body->body_begin(), body->body_end());
  const FPOptionsOverride reals =
      body->hasStoredFPFeatures() ? body->getStoredFPFeatures() : FPOptionsOverride();
  Stmt* marked = CompoundStmt::Create(function.getASTContext(), statements, reals,
                                      body->getLBracLoc(), body->getRBracLoc());
  if (guarded != nullptr) {
    *guarded->child_begin() = marked;
  } else {
    function.setBody(marked);
  }
}

// The head of a loop is just before its test. Where there is none, it is the top of the body.
void Marks::mark_loop(FunctionDecl& function, Stmt& loop) {
  const ASTContext& context = function.getASTContext();
  auto* mark = cast<CompoundStmt>(marker(function, loop, {Mark::Kind::site, &loop}));
  const auto before_test = [&](Expr* test) {
    const SourceLocation location = test->getBeginLoc();
    Expr* statement = new (context) StmtExpr(mark, context.VoidTy, location, location, 0);
    return BinaryOperator::Create(context, statement, test, BO_Comma, test->getType(),
                                  test->getValueKind(), OK_Ordinary, location, FPOptionsOverride());
  };
  const auto before_body = [&](auto& each) {
    each.setBody(block(context, {mark, each.getBody()}, *each.getBody()));
  };
  if (auto* tested = dyn_cast<WhileStmt>(&loop)) {
    tested->setCond(before_test(tested->getCond()));
  } else if (auto* repeated = dyn_cast<DoStmt>(&loop)) {
    before_body(*repeated);
  } else if (auto* ranged = dyn_cast<CXXForRangeStmt>(&loop)) {
    before_body(*ranged);
  } else if (auto& counted = cast<ForStmt>(loop); counted.getCond() != nullptr) {
    counted.setCond(before_test(counted.getCond()));
  } else {
    before_body(counted);
  }
}

void Marks::add(FunctionDecl& function) {
  if (!marked_.insert(&function).second) {
    return;
  }
  const Outline& outline = outlines_.emplace_back(outline_of(function, settings_));
  const auto mark_variable = [this](VarDecl* variable) {
    if (marked_.insert(variable).second) {
      annotate(*variable, {Mark::Kind::variable, variable});
    }
  };
  if (outline.selected || outline.is_observed) {
    llvm::for_each(function.parameters(), mark_variable);
  }
  for (const Outline::Return& each : outline.returns) {
    if (outline.returns.size() > 1 && each.statement != nullptr) {
      Stmt* mark = marker(function, *each.statement, {Mark::Kind::site, each.statement});
      *each.place = block(function.getASTContext(), {mark, *each.place}, **each.place);
    }
  }
  for (const Outline::Inner& inner : outline.inner) {
    for (const auto& [name, local] : inner.locals) {
      mark_variable(local);
    }
    if (inner.loop == nullptr) {
      annotate(*const_cast<VarDecl*>(inner.marker), {Mark::Kind::site, inner.marker});
    } else if (marked_.insert(inner.loop).second) {
      mark_loop(function, *inner.loop);
    }
  }
  mark_body(function, outline);
  if (settings_.has_mutants && outline.selected && !outline.is_coroutine) {
    mutants_.add(function, outline.code);
  }
}

const Mark* Marks::find(std::string_view annotation) const {
  const auto found = marks_.find(annotation);
  return found == marks_.end() ? nullptr : &found->second;
}

} // namespace tacit::instrumenter

#include "instrumenter/plan/naming.h"

#include "base/text.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace tacit::instrumenter {

using namespace base;

namespace {

using namespace clang;

PrintingPolicy policy_for(const ASTContext& context) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  policy.SuppressUnwrittenScope = true;
  policy.SuppressInlineNamespace = true;
  policy.SplitTemplateClosers = false;
  policy.UsePreferredNames = false; // only libc++ has them
  return policy;
}

std::string one_line(StringRef text) {
  constexpr size_t max_excerpt_size = 72;
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  std::string line = llvm::join(words, " ");
  if (line.ends_with(';')) {
    line.pop_back();
  }
  return printable(line.size() > max_excerpt_size ? line.substr(0, max_excerpt_size) + "..."
                                                  : line);
}

/// The tokens from `begin` up to `end`, with a blank wherever the source has a gap.
std::string source_text(SourceLocation begin, SourceLocation end, const ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  const std::string text = Lexer::getSourceText(sources.getExpansionRange(SourceRange(begin, end)),
                                                sources, context.getLangOpts())
                               .str();
  Lexer lexer(SourceLocation(), context.getLangOpts(), text.data(), text.data(),
              text.data() + text.size());
  std::string result;
  const char* previous_end = text.data();
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    const char* start = lexer.getBufferLocation() - token.getLength();
    result.append(start == previous_end ? "" : " ").append(start, token.getLength());
    previous_end = lexer.getBufferLocation();
  }
  return one_line(result);
}

std::string capture_list(const CXXRecordDecl& lambda) {
  std::vector<std::string> captures;
  if (lambda.getLambdaCaptureDefault() != LCD_None) {
    captures.emplace_back(lambda.getLambdaCaptureDefault() == LCD_ByRef ? "&" : "=");
  }
  for (const LambdaCapture& capture : lambda.captures()) {
    if (capture.isExplicit() && capture.capturesVariable()) {
      captures.push_back((capture.getCaptureKind() == LCK_ByRef ? "&" : "") +
                         capture.getCapturedVar()->getNameAsString());
    } else if (capture.isExplicit()) {
      captures.emplace_back("this");
    }
  }
  return "[" + join(captures, ", ") + "]";
}

std::string lambda_name(const CXXRecordDecl& lambda) {
  const std::string captures = capture_list(lambda);
  int ordinal = 1;
  for (const Decl* sibling : lambda.getDeclContext()->decls()) {
    const auto* other = dyn_cast<CXXRecordDecl>(sibling);
    if (other == &lambda) {
      break;
    }
    if (other != nullptr && other->isLambda() && capture_list(*other) == captures &&
        file_of(*other) == file_of(lambda)) {
      ++ordinal;
    }
  }
  return ordinal == 1 ? captures : captures + "#" + std::to_string(ordinal);
}

std::string own_name(const NamedDecl& decl, bool with_arguments) {
  if (const auto* lambda = dyn_cast<CXXRecordDecl>(&decl);
      lambda != nullptr && lambda->isLambda()) {
    return lambda_name(*lambda);
  }
  if (const auto* tag = dyn_cast<TagDecl>(&decl);
      tag != nullptr && tag->getIdentifier() == nullptr) {
    const TypedefNameDecl* alias = tag->getTypedefNameForAnonDecl();
    return alias == nullptr ? "" : alias->getNameAsString();
  }
  if (const auto* space = dyn_cast<NamespaceDecl>(&decl)) {
    return space->isInline() ? "" : space->getName().str();
  }
  std::string name;
  llvm::raw_string_ostream out(name);
  if (with_arguments) {
    decl.getNameForDiagnostic(out, policy_for(decl.getASTContext()), /*Qualified=*/false);
  } else if (isa<CXXConstructorDecl, CXXDestructorDecl>(decl)) {
    out << (isa<CXXDestructorDecl>(decl) ? "~" : "")
        << cast<CXXMethodDecl>(decl).getParent()->getName();
  } else {
    out << decl.getDeclName();
  }
  const auto* method = dyn_cast<CXXMethodDecl>(&decl);
  const bool is_lambda = method != nullptr && method->getParent()->isLambda();
  return is_lambda ? "" : name;
}

/// Where the preprocessor's output says that a place came from. A `#line` in a source does not
/// count.
std::optional<PresumedLoc> origin_of(SourceLocation location, const SourceManager& sources) {
  const FileID id = sources.getFileID(sources.getExpansionLoc(location));
  const bool is_preprocessed = id.isValid() &&
                               sources.getSLocEntry(id).getFile().hasLineDirectives() &&
                               sources.getBufferDataOrNone(id).value_or("").starts_with("# ");
  return is_preprocessed ? std::optional(sources.getPresumedLoc(location)) : std::nullopt;
}

std::string name_with_scopes(const NamedDecl& decl, bool with_arguments) {
  std::string name = own_name(decl, with_arguments);
  for (const DeclContext* scope = decl.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* named = dyn_cast<NamedDecl>(scope);
    const std::string outer = named == nullptr ? "" : own_name(*named, with_arguments);
    name.insert(0, outer.empty() || name.empty() ? outer : outer + "::");
  }
  return name;
}

void print_without_places(const Stmt& statement, const ASTContext& context, raw_ostream& out,
                          std::string* callees = nullptr) {
  // Such a literal is __LINE__, __FILE__, or the text of an assertion.
  struct WithoutPlaces : PrinterHelper {
    const SourceManager* sources = nullptr;
    std::string* callees = nullptr;
    bool handledStmt(Stmt* each, raw_ostream& /*out*/) override {
      if (const auto* name = dyn_cast<DeclRefExpr>(each);
          name != nullptr && callees != nullptr && isa<FunctionDecl>(name->getDecl()) &&
          sources->isInMainFile(name->getDecl()->getCanonicalDecl()->getLocation())) {
        *callees += name->getDecl()->getNameAsString() + " ";
        return true;
      }
      return isa<IntegerLiteral, StringLiteral>(each) &&
             sources->isWrittenInScratchSpace(sources->getSpellingLoc(each->getBeginLoc()));
    }
  } helper;
  helper.sources = &context.getSourceManager();
  helper.callees = callees;
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = 0;
  statement.printPretty(out, &helper, policy);
}

} // namespace

std::string qualified_name(const NamedDecl& decl) {
  return name_with_scopes(decl, /*with_arguments=*/true);
}

std::string qualified_name_of_pattern(const NamedDecl& decl) {
  return name_with_scopes(decl, /*with_arguments=*/false);
}

std::string text_of(QualType type, const ASTContext& context) {
  return type.getAsString(policy_for(context));
}

std::string signature_of(const FunctionDecl& function) {
  std::vector<std::string> parameters;
  for (const ParmVarDecl* parameter : function.parameters()) {
    llvm::raw_string_ostream out(parameters.emplace_back());
    parameter->getOriginalType().print(out, policy_for(function.getASTContext()),
                                       parameter->getName());
  }
  if (function.isVariadic()) {
    parameters.emplace_back("...");
  }
  std::string signature = qualified_name(function) + "(" + join(parameters, ", ") + ")";
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (method != nullptr && !method->getParent()->isLambda()) {
    signature += method->isConst() ? " const" : "";
    signature += method->getRefQualifier() == RQ_RValue ? " &&" : "";
  }
  return printable(signature);
}

std::string statement_text(const Stmt& statement, const ASTContext& context) {
  SourceLocation end = statement.getEndLoc();
  const Stmt* essence = &statement;
  if (const auto* counted = dyn_cast<ForStmt>(&statement)) {
    end = counted->getRParenLoc();
    essence = counted->getCond();
  } else if (const auto* ranged = dyn_cast<CXXForRangeStmt>(&statement)) {
    end = ranged->getRParenLoc();
    essence = ranged->getRangeInit();
  } else if (const auto* tested = dyn_cast<WhileStmt>(&statement)) {
    end = tested->getRParenLoc();
    essence = tested->getCond();
  } else if (const auto* repeated = dyn_cast<DoStmt>(&statement)) {
    return "do ... " + source_text(repeated->getWhileLoc(), end, context);
  }
  if (statement.getBeginLoc().isFileID() || essence == nullptr) {
    return source_text(statement.getBeginLoc(), end, context);
  }
  // All the statements of a macro have the same source text, so they are told apart expanded.
  std::string text;
  llvm::raw_string_ostream out(text);
  essence->printPretty(out, nullptr, policy_for(context));
  return one_line(text);
}

std::string file_of(const Decl& decl) {
  return file_of(decl.getLocation(), decl.getASTContext());
}

std::string file_of(SourceLocation location, const ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  const FileID id = sources.getFileID(sources.getExpansionLoc(location));
  const OptionalFileEntryRef file = sources.getFileEntryRefForID(id);
  SmallString<256> path;
  if (const std::optional<PresumedLoc> origin = origin_of(location, sources)) {
    FileManager& files = sources.getFileManager();
    const OptionalFileEntryRef original = files.getOptionalFileRef(origin->getFilename());
    path = original ? files.getCanonicalName(*original) : origin->getFilename();
  } else if (file) {
    path = sources.getFileManager().getCanonicalName(*file);
  } else {
    return "<input>";
  }
  context.getLangOpts().remapPathPrefix(path);
  return path.str().str();
}

bool is_in_main_file(const Decl& decl) {
  const SourceManager& sources = decl.getASTContext().getSourceManager();
  return sources.isInMainFile(sources.getExpansionLoc(decl.getLocation()));
}

int line_of(SourceLocation location, const ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  const std::optional<PresumedLoc> origin = origin_of(location, sources);
  return static_cast<int>(origin ? origin->getLine() : sources.getExpansionLineNumber(location));
}

uint64_t code_of(const FunctionDecl& function, std::string* callees) {
  const ASTContext& context = function.getASTContext();
  std::string text;
  llvm::raw_string_ostream out(text);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* each : constructor->inits()) {
      const auto* in_class = dyn_cast<CXXDefaultInitExpr>(each->getInit());
      print_without_places(in_class != nullptr ? *in_class->getExpr() : *each->getInit(), context,
                           out, callees);
    }
  }
  print_without_places(*function.getBody(), context, out, callees);
  return base::hash_text(text) | 1U;
}

uint64_t code_of(const Stmt& statement, const ASTContext& context) {
  std::string text;
  llvm::raw_string_ostream out(text);
  print_without_places(statement, context, out);
  return base::hash_text(text) | 1U;
}

} // namespace tacit::instrumenter

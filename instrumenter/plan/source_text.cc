#include "instrumenter/plan/source_text.h"

#include "base/text.h"
#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/outline.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Path.h>

namespace tacit::instrumenter {

using namespace base;

namespace {

using namespace clang;

/// `Ring::put`, for `Ring<int>::put`.
std::string without_template_arguments(StringRef name) {
  std::string plain;
  int depth = 0;
  for (const char c : name) {
    const bool is_operator = StringRef(plain).rtrim("<=>-").ends_with("operator");
    if (c == '<' && !is_operator) {
      ++depth;
    } else if (depth > 0) {
      depth -= c == '>' ? 1 : 0;
    } else {
      plain += c;
    }
  }
  return plain;
}

unsigned size_of_token(SourceLocation token, const ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  return Lexer::MeasureTokenLength(sources.getSpellingLoc(token), sources, context.getLangOpts());
}

/// Replaces a macro's first and last tokens by those of its use, until both are in that text.
bool widen_to(FileID text, SourceRange& tokens, const ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  SourceLocation first = tokens.getBegin();
  while (sources.getFileID(first) != text) {
    if (first.isFileID() || !sources.isAtStartOfImmediateMacroExpansion(first, &first)) {
      return false;
    }
  }
  SourceLocation last = tokens.getEnd();
  while (sources.getFileID(last) != text) {
    const SourceLocation end =
        last.getLocWithOffset(static_cast<int>(size_of_token(last, context)));
    if (last.isFileID() || end == last || !sources.isAtEndOfImmediateMacroExpansion(end, &last)) {
      return false;
    }
  }
  tokens = {first, last};
  return !(last < first);
}

} // namespace

void SourceText::enter(const FunctionDecl& function) {
  context_ = &function.getASTContext();
  const SourceManager& sources = context_->getSourceManager();
  const CharSourceRange body = sources.getExpansionRange(function.getBody()->getSourceRange());
  const size_t size = Lexer::getSourceText(body, sources, context_->getLangOpts()).size();
  function_ = make_owner(without_template_arguments(qualified_name(function)), body.getBegin(),
                         static_cast<unsigned>(size));
}

// An owner is identified by its text from the start of its first line, and by how often the same
// text occurs earlier in the file.
SourceText::Owner SourceText::make_owner(std::string name, SourceLocation begin, unsigned size) {
  const SourceManager& sources = context_->getSourceManager();
  const auto [file, offset] = sources.getDecomposedLoc(begin);
  const StringRef all = sources.getBufferData(file);
  const auto [lines, is_new] = lines_.try_emplace(file);
  for (size_t at = 0; is_new && at < all.size();) {
    const StringRef line = all.slice(at, all.find('\n', at));
    lines->second[line].push_back(at);
    at += line.size() + 1;
  }
  const size_t start = all.take_front(offset).rfind('\n') + 1;
  const StringRef text = all.slice(start, offset + size);
  uint64_t identity =
      hash_text(text, hash_text(llvm::sys::path::filename(file_of(begin, *context_))));
  // An owner that ends within its first line may also occur in a line that continues differently.
  const StringRef first_line = all.slice(start, all.find('\n', start));
  identity = hash_text(first_line, identity);
  for (const size_t other : lines->second[first_line]) {
    if (other < start && all.substr(other).starts_with(text)) {
      identity = mix_hash(identity, 1);
    }
  }
  return {std::move(name), file, offset, offset + size, mix_hash(identity, offset - start)};
}

bool SourceText::is_user_text(SourceLocation location) const {
  const SourceManager& sources = context_->getSourceManager();
  const SourceLocation written = sources.getSpellingLoc(location);
  const FileID file = sources.getFileID(written);
  return sources.getFileEntryRefForID(file) &&
         (file == function_.file ||
          is_user_code(written, sources.isLoadedSourceLocation(written), *context_, settings_));
}

/// Follows tokens that were passed to a macro together back to where they were written.
bool SourceText::leave_arguments(SourceRange& tokens, SourceLocation& anchor) const {
  const SourceManager& sources = context_->getSourceManager();
  for (SourceLocation parameter; sources.isMacroArgExpansion(anchor, &parameter);) {
    const auto is_passed_too = [&](SourceLocation token) {
      SourceLocation own;
      return sources.isMacroArgExpansion(token, &own) && own == parameter;
    };
    if (!is_user_text(parameter) || !is_passed_too(tokens.getBegin()) ||
        !is_passed_too(tokens.getEnd())) {
      return false;
    }
    anchor = sources.getImmediateSpellingLoc(anchor);
    tokens = {sources.getImmediateSpellingLoc(tokens.getBegin()),
              sources.getImmediateSpellingLoc(tokens.getEnd())};
  }
  return true;
}

std::optional<Excerpt> SourceText::find(SourceRange tokens, SourceLocation anchor) {
  const SourceManager& sources = context_->getSourceManager();
  if (tokens.isInvalid() || anchor.isInvalid() || !leave_arguments(tokens, anchor) ||
      !is_user_text(anchor) || !widen_to(sources.getFileID(anchor), tokens, *context_)) {
    return std::nullopt;
  }
  const SourceLocation begin = sources.getSpellingLoc(tokens.getBegin());
  const auto [file, offset] = sources.getDecomposedLoc(begin);
  const unsigned end = sources.getFileOffset(sources.getSpellingLoc(tokens.getEnd())) +
                       size_of_token(tokens.getEnd(), *context_);
  const std::string path = file_of(begin, *context_);
  if (file != function_.file && !settings_.selects_file(path)) {
    return std::nullopt;
  }
  Owner owner = function_;
  if (anchor.isMacroID()) {
    const FileID expansion = sources.getFileID(anchor);
    owner = make_owner(Lexer::getImmediateMacroName(anchor, sources, context_->getLangOpts()).str(),
                       sources.getSpellingLoc(sources.getComposedLoc(expansion, 0)),
                       sources.getFileIDSize(expansion));
  }
  if (file != owner.file || offset < owner.begin || end > owner.end) { // as with an #include
    owner = make_owner(owner.name, begin, end - offset);
  }
  const StringRef all = sources.getBufferData(file);
  return Excerpt{path,
                 owner.name,
                 line_of(begin, *context_),
                 sources.getColumnNumber(file, offset),
                 all.slice(offset, end).str(),
                 offset > 0 ? all[offset - 1] : ' ',
                 end < all.size() ? all[end] : ' ',
                 mix_hash(mix_hash(owner.identity, offset - owner.begin), end - offset),
                 anchor.isMacroID()};
}

} // namespace tacit::instrumenter

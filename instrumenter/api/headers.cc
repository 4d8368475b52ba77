#include "instrumenter/api/headers.h"

#include "base/paths.h"
#include "instrumenter/observe/unused_observers.h"
#include "instrumenter/plan/lengths.h"
#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/SourceManager.h>

namespace tacit::instrumenter {

Headers::Headers(const clang::ASTContext& context, const Settings& settings)
    : context_(context), settings_(settings), roles_(context, settings) {}

bool Headers::is_of_tests(const std::filesystem::path& file) const {
  const std::filesystem::path root =
      settings_.project.empty() ? file.parent_path().parent_path() : settings_.project;
  return is_test_framework(file) || matches_path(settings_.test_files, file) ||
         llvm::any_of(file.lexically_relative(root), [](const std::filesystem::path& part) {
           return has_word(part.stem().string(), "test tests");
         });
}

bool Headers::is_client() const {
  return roles_.of_main_file() != abi::Role::library || is_of_tests(roles_.main_file());
}

bool Headers::is_in_header(clang::SourceLocation place) const {
  const clang::SourceManager& sources = context_.getSourceManager();
  const clang::FileID id = sources.getFileID(sources.getExpansionLoc(place));
  const auto [known, is_new] = is_header_.try_emplace(id.getHashValue());
  if (is_new && sources.getFileEntryRefForID(id) && id != sources.getMainFileID() &&
      is_user_code(place, /*is_precompiled=*/false, context_, settings_)) {
    const std::filesystem::path file = file_of(place, context_);
    known->second = !base::is_source_file(file) && !is_of_tests(file);
  }
  return known->second;
}

bool Headers::is_in_client(const clang::Decl& decl) const {
  return roles_.is_own(decl) && (is_in_main_file(decl) || is_of_tests(roles_.file_of(decl)));
}

bool Headers::offers(const clang::FunctionDecl& function) const {
  if (!is_in_header(function.getFirstDecl()->getLocation()) || function.isImplicit() ||
      function.isDeleted() || llvm::isa<clang::CXXDestructorDecl>(function) ||
      function.getParentFunctionOrMethod() != nullptr) {
    return false;
  }
  for (const auto* record = llvm::dyn_cast<clang::RecordDecl>(function.getDeclContext());
       record != nullptr; record = llvm::dyn_cast<clang::RecordDecl>(record->getDeclContext())) {
    if (record->getAccess() == clang::AS_private || record->getAccess() == clang::AS_protected) {
      return false;
    }
  }
  return is_offered(function, qualified_name_of_pattern(function));
}

} // namespace tacit::instrumenter

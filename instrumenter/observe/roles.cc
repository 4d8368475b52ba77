// A file is a test's if it has a name that only tests have, or includes a test framework. A weaker
// hint in its path, such as `check_`, is enough for a file with a `main`.
#include "instrumenter/observe/roles.h"

#include "abi/observation_log.h"
#include "base/paths.h"
#include "instrumenter/plan/lengths.h"
#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/outline.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;
using abi::Role;

bool defines_main(const ASTContext& context) {
  return llvm::any_of(std::array{"main", "LLVMFuzzerTestOneInput"}, [&](StringRef name) {
    const auto* function = context.getTranslationUnitDecl()
                               ->lookup(&context.Idents.get(name))
                               .find_first<FunctionDecl>();
    return function != nullptr && function->isDefined();
  });
}

bool has_part_with(const std::filesystem::path& path, std::string_view words) {
  return llvm::any_of(path, [&](const std::filesystem::path& part) {
    std::string name = part.stem();
    std::ranges::replace(name, '-', '_');
    return has_word(name, words);
  });
}

} // namespace

Roles::Roles(const ASTContext& context, const Settings& settings) : settings_(settings) {
  const SourceManager& sources = context.getSourceManager();
  bool has_framework = false;
  for (auto each = sources.fileinfo_begin(); each != sources.fileinfo_end(); ++each) {
    const std::string path = each->first.getName().str();
    has_framework = has_framework || (is_test_framework(path) && !path.ends_with("tacit_gtest.h"));
    if (const StringRef real = sources.getFileManager().getCanonicalName(each->first);
        real.starts_with(settings.project.string())) {
      included_.push_back(real.str());
    }
    if (!base::is_source_file(path)) {
      headers_.push_back(path);
    }
  }
  main_file_ =
      instrumenter::file_of(sources.getLocForStartOfFile(sources.getMainFileID()), context);
  const auto inside = std::filesystem::path(main_file_).lexically_relative(settings.project);
  const bool has_main = defines_main(context);
  const bool is_asked_for = matches_path(settings.include_files, main_file_);
  const bool is_test =
      has_framework ||
      (has_main && has_part_with(inside, "test tests check tst t spec unit bench benchmark fuzz "
                                         "fuzzer example examples")) ||
      (!is_asked_for && (matches_path(settings.test_files, main_file_) ||
                         has_part_with(inside.parent_path(), "test tests")));
  main_role_ = is_test || (has_main && !settings.selects_file(main_file_)) ? Role::test
               : has_main                                                  ? Role::program
                                                                           : Role::library;
}

const Roles::File& Roles::describe(const Decl& decl) const {
  const SourceManager& sources = decl.getASTContext().getSourceManager();
  const FileID id = sources.getFileID(sources.getExpansionLoc(decl.getLocation()));
  const auto [place, is_new] = files_.try_emplace(id.getHashValue());
  if (File& file = place->second; is_new) {
    file.path = instrumenter::file_of(decl);
    file.is_framework = is_test_framework(file.path);
    const std::filesystem::path folder = std::filesystem::path(file.path).parent_path();
    const bool is_test = matches_path(settings_.test_files, file.path) ||
                         has_part_with(folder.lexically_relative(settings_.project), "test tests");
    file.role = file.path == main_file_                                        ? main_role_
                : is_test && !matches_path(settings_.include_files, file.path) ? Role::test
                                                                               : Role::library;
  }
  return place->second;
}

Role Roles::of(const Decl& decl) const {
  const auto* function = dyn_cast<FunctionDecl>(&decl);
  const Role role = describe(decl).role;
  return role == Role::library && function != nullptr && function->isMain() ? main_role_ : role;
}

const std::string& Roles::file_of(const Decl& decl) const {
  return describe(decl).path;
}

bool Roles::is_own(const Decl& decl) const {
  return is_user_code(decl, settings_) && !describe(decl).is_framework;
}

abi::Name name_of_header(const std::string& path) {
  return abi::name_of(path.substr(path.rfind('/') + 1) + " as a header");
}

} // namespace tacit::instrumenter

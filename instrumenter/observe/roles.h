// Classifies files and declarations as the library's, a test's, or those of a program that uses it.
#pragma once

#include "abi/observed_code.h"
#include "instrumenter/driver/settings.h"

#include <map>

namespace clang {
class ASTContext;
class Decl;
} // namespace clang

namespace tacit::instrumenter {

/// The roles in one translation unit, which must have been parsed.
class Roles {
public:
  Roles(const clang::ASTContext& context, const Settings& settings);

  [[nodiscard]] abi::Role of(const clang::Decl& decl) const;
  [[nodiscard]] abi::Role of_main_file() const { return main_role_; }
  [[nodiscard]] const std::string& main_file() const { return main_file_; }
  /// A cached form of instrumenter::file_of, which is slow.
  [[nodiscard]] const std::string& file_of(const clang::Decl& decl) const;
  /// Whether it is the user's own, and no part of the system or of a test framework.
  [[nodiscard]] bool is_own(const clang::Decl& decl) const;
  /// The included files that are headers.
  [[nodiscard]] const std::vector<std::string>& headers() const { return headers_; }
  /// The real paths of all included files that are within the project.
  [[nodiscard]] const std::vector<std::string>& included() const { return included_; }

private:
  struct File {
    std::string path;
    abi::Role role;
    bool is_framework;
  };
  [[nodiscard]] const File& describe(const clang::Decl& decl) const;

  const Settings& settings_;
  std::string main_file_;
  abi::Role main_role_ = abi::Role::library;
  std::vector<std::string> headers_;
  std::vector<std::string> included_;
  mutable std::map<unsigned, File> files_;
};

/// Identifies a header whichever folder it is in, since builds copy their headers.
abi::Name name_of_header(const std::string& path);

} // namespace tacit::instrumenter

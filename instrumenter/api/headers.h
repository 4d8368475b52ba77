// Tells the library's public headers from the files of its tests and programs.
#pragma once

#include "instrumenter/observe/roles.h"

namespace clang {
class FunctionDecl;
class SourceLocation;
} // namespace clang

namespace tacit::instrumenter {

class Headers {
public:
  Headers(const clang::ASTContext& context, const Settings& settings);

  /// Whether the main file is a test or a program.
  [[nodiscard]] bool is_client() const;
  /// Whether the location is in a user's header that does not belong to the tests.
  [[nodiscard]] bool is_in_header(clang::SourceLocation place) const;
  [[nodiscard]] bool is_in_client(const clang::Decl& decl) const;
  /// Whether such a header declares the function, and code that includes it may call it.
  [[nodiscard]] bool offers(const clang::FunctionDecl& function) const;

private:
  [[nodiscard]] bool is_of_tests(const std::filesystem::path& file) const;

  const clang::ASTContext& context_;
  const Settings& settings_;
  Roles roles_;
  mutable std::map<unsigned, bool> is_header_;
};

} // namespace tacit::instrumenter

// The names that the source gives to the values of each variable and field.
#pragma once

#include "trace/model/schema.h"

#include <clang/Basic/SourceLocation.h>

#include <map>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace tacit::instrumenter {

/// By the declaration of a variable or a field, or that of the function for its result.
using ConstantsByDecl = std::map<const void*, std::vector<trace::Enumerator>>;

class NamedConstants {
public:
  /// The constants that this function, or any other in its file, uses with that declaration. A
  /// type's line is checked in each of those functions, and must mean the same in all.
  std::vector<trace::Enumerator> of(const void* decl, const clang::FunctionDecl& function);

private:
  std::map<const clang::FunctionDecl*, ConstantsByDecl> by_function_;
  std::map<clang::FileID, ConstantsByDecl> by_file_;
  bool has_read_files_ = false;
};

} // namespace tacit::instrumenter

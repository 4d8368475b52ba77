// Describes parameters and results by what a caller can put in them, or read from them.
#pragma once

#include "trace/api/unit.h"

#include <clang/AST/Type.h>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace tacit::instrumenter {

/// A function's parameters, with `this`, and its result. A constructor's result is its object.
struct Prototype {
  std::vector<trace::ApiValue> parameters;
  trace::ApiValue result;
};

class ValueDescriber {
public:
  explicit ValueDescriber(const clang::ASTContext& context);

  /// The result's kind is `nothing` for void, and for any type that no sequence can make a value
  /// of.
  trace::ApiValue describe(clang::QualType type, std::string name);
  Prototype describe(const clang::FunctionDecl& function);
  /// The type as source at file scope can spell it.
  [[nodiscard]] std::string spell(clang::QualType type) const;

  /// The records, enumerations and callbacks that were described, by their names.
  std::map<std::string, clang::QualType> met;

private:
  void describe_target(clang::QualType target, trace::ApiValue& value);
  void describe_number(clang::QualType type, trace::ApiValue& value);
  void describe_record(clang::QualType type, trace::ApiValue& value);

  const clang::ASTContext& context_;
  std::map<const clang::Type*, std::string> typedefs_; ///< of C's tags and of pointers to functions
};

/// Links each array parameter to the parameter that counts its elements.
void find_lengths(std::vector<trace::ApiValue>& parameters);

/// An id that is the same for a function's declaration and definition, in every file and version.
uint64_t operation_id(const clang::FunctionDecl& function);

} // namespace tacit::instrumenter

// The syntax of a law: calls of a library's public functions, and a claim about what they give.
// docs/laws.md describes it. Its names mean something only beside the library: see api/laws.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tacit::spec {

struct LawTerm {
  enum class Kind : uint8_t {
    name,   ///< of a variable, a constant or an earlier result
    number, ///< as it is written
    text,
    blank, ///< `_`: a length, or a place for output
    call,
    method, ///< the object is the first operand, as it is of a field
    field,
    unary,
    binary,
  };

  Kind kind = Kind::name;
  std::string text; ///< the name, the operator, the digits or the bytes
  std::vector<LawTerm> operands;
  bool has_arrow = false; ///< before a method or a field
  size_t offset = 0;      ///< in the text that it was parsed from
};

/// The `text` of the method that is written `a[k]`.
inline constexpr std::string_view subscript_name = "operator[]";

struct LawPart {
  /// The separator that follows a part gives its role.
  enum class Role : uint8_t {
    step,      ///< `;`
    premise,   ///< `==>`
    left_side, ///< `<=>`
    last,
  };

  LawTerm term;
  Role role = Role::last;
  std::string name; ///< that a step gives to its result
};

struct Law {
  struct Declaration {
    std::string type;
    std::string name;
  };
  std::vector<Declaration> declarations;
  std::vector<LawPart> parts; ///< in the order of their calls
};

/// Throws an ExprError.
Law parse_law(std::string_view text);
std::string print(const Law& law);
std::string print(const LawTerm& term);

/// A name as a law spells it: in backquotes, unless it is a plain identifier.
std::string law_name(std::string_view name);

} // namespace tacit::spec

// A law whose names have been looked up in the library: a list of calls and operators.
#pragma once

#include "api/laws/datum.h"
#include "api/laws/sorts.h"
#include "spec/expr/law.h"

namespace tacit::api {

using NodeId = uint32_t;

struct Node {
  enum class Kind : uint8_t { variable, constant, blank, call, size, unary, binary };

  Kind kind = Kind::constant;
  Typed type;
  uint32_t index = 0; ///< of the variable, or of the operation
  std::string text;   ///< the operator, or a constant as source has it
  std::vector<NodeId> operands;
  Datum constant;
  std::optional<size_t> output; ///< of a call: see output_of
  uint8_t side = 0;             ///< 1 after `<=>`, where the objects are those of a second state
  size_t stage = 0;             ///< 0 within `orig`; later parts have higher ones
};

struct LawVariable {
  struct Use {
    uint32_t operation;
    size_t parameter;
  };
  std::string name;
  const Value* type = nullptr;
  std::vector<Use> uses; ///< the parameters that it is passed to
};

/// A term that is evaluated beside a law, and is no part of it. It should write nothing.
struct ExtraTerm {
  static constexpr size_t at_end = SIZE_MAX;

  std::string term;
  size_t steps = at_end; ///< how many of the law's steps come before it
};

struct Plan {
  struct Part {
    NodeId node;
    spec::LawPart::Role role;
    std::string name;
  };

  std::vector<LawVariable> variables;
  std::vector<Node> nodes;
  std::vector<NodeId> order; ///< of evaluation
  std::vector<Part> parts;   ///< the last is the claim, which for `<=>` compares the two sides
  std::vector<NodeId> extra_terms; ///< one that does not fit the library is a missing constant
  size_t own_nodes = 0;            ///< the others are of the extra terms
  bool has_two_sides = false;
  std::set<uint32_t> exceptions; ///< the operations that `without` names

  /// Whether the law speaks of a state that was made by those calls.
  [[nodiscard]] bool covers(const Sequence& state) const;
};

inline constexpr std::string_view exceptions_name = "without";
/// Whether it is a premise `without(f, g)`, which leaves out the states that those have a part in.
bool lists_exceptions(const spec::LawPart& part);

class Planner {
public:
  explicit Planner(const Interface& interface);

  /// Throws an ExprError if the law does not fit the library. Unless `needs_claim`, its last part
  /// may be any term.
  [[nodiscard]] Plan plan(const spec::Law& law, std::span<const ExtraTerm> extra_terms = {},
                          bool needs_claim = true) const;
  /// Nothing where that would throw.
  [[nodiscard]] std::optional<Plan> try_plan(const spec::Law& law,
                                             std::span<const ExtraTerm> extra_terms = {},
                                             bool needs_claim = true) const;

private:
  class Binder;

  const Interface& interface_;
  std::multimap<std::string, uint32_t> operations_; ///< by what source calls them
  std::map<std::string, int64_t> constants_;
  std::map<std::string, const Value*> types_; ///< as they are declared, without blanks
};

/// What a law calls the operation.
std::string callee_of(const Operation& operation);

} // namespace tacit::api

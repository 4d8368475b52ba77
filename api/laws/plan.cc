#include "api/laws/plan.h"

#include "base/nearest.h"
#include "base/text.h"
#include "spec/expr/parser.h"

#include <fmt/core.h>

#include <numeric>
#include <ranges>

namespace tacit::api {
namespace {

using spec::ExprError;
using spec::LawTerm;
using Role = spec::LawPart::Role;

std::string without_blanks(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::string quoted_name(std::string_view name) {
  return base::quote(name, '\'');
}

bool is_written_as(const Operation& operation, LawTerm::Kind kind) {
  switch (operation.form) {
  case Form::method:
    return kind == LawTerm::Kind::method;
  case Form::getter:
    return kind == LawTerm::Kind::field;
  case Form::function:
  case Form::constructor:
  case Form::declaration:
    return kind == LawTerm::Kind::call;
  default:
    return false;
  }
}

bool is_pointer(const Typed& type) {
  return type.sort == Sort::item || type.sort == Sort::text || type.sort == Sort::null ||
         (type.sort == Sort::object && is_held_by_pointer(*type.value) &&
          type.value->passing != Passing::reference);
}

} // namespace

std::string callee_of(const Operation& operation) {
  return operation.callee.substr(operation.callee.starts_with("::") ? 2 : 0);
}

bool Plan::covers(const Sequence& state) const {
  return std::ranges::none_of(
      state, [&](const Call& each) { return exceptions.contains(each.operation); });
}

bool lists_exceptions(const spec::LawPart& part) {
  return part.role == Role::premise && part.term.kind == LawTerm::Kind::call &&
         part.term.text == exceptions_name;
}

class Planner::Binder {
public:
  explicit Binder(const Planner& planner) : planner_(planner), interface_(planner.interface_) {}

  Plan bind(const spec::Law& law, std::span<const ExtraTerm> extra_terms, bool needs_claim) {
    for (const auto& [type, name] : law.declarations) {
      declare(type, name);
    }
    std::vector<size_t> stages_after_steps{0};
    for (const spec::LawPart& part : law.parts) {
      if (lists_exceptions(part)) {
        std::ranges::for_each(part.term.operands, [&](const LawTerm& each) { exclude(each); });
        continue;
      }
      stage_ += 2;
      add_part(part, needs_claim);
      if (part.role == Role::step) {
        stages_after_steps.push_back(stage_ + 1);
      }
    }
    require_uses();
    plan_.own_nodes = plan_.nodes.size();
    stages_after_steps.push_back(stage_ + 1);
    is_in_extra_term_ = true;
    side_ = 0;
    for (const ExtraTerm& extra : extra_terms) {
      stage_ = stages_after_steps[std::min(extra.steps, stages_after_steps.size() - 1)];
      add_extra_term(extra.term);
    }
    plan_.order.resize(plan_.nodes.size());
    std::iota(plan_.order.begin(), plan_.order.end(), 0);
    std::ranges::stable_sort(plan_.order, {}, [&](NodeId id) { return plan_.nodes[id].stage; });
    return std::move(plan_);
  }

private:
  NodeId add(Node node) {
    node.side = side_;
    node.stage = stage_;
    plan_.nodes.push_back(std::move(node));
    return static_cast<NodeId>(plan_.nodes.size() - 1);
  }

  /// A variable has none until it is passed to a function.
  [[nodiscard]] Typed type_of(NodeId id) const {
    const Node& node = plan_.nodes[id];
    const Value* type =
        node.kind == Node::Kind::variable ? plan_.variables[node.index].type : nullptr;
    return type != nullptr ? Typed{sort_of_parameter(*type), type} : node.type;
  }

  /// Whether it is a variable of no type yet, or a sum of such.
  [[nodiscard]] bool is_open(NodeId id) const {
    const Node& node = plan_.nodes[id];
    return type_of(id).sort == Sort::nothing &&
           (node.kind == Node::Kind::variable || node.kind == Node::Kind::binary);
  }

  void declare(const std::string& type, const std::string& name) {
    const auto found = planner_.types_.find(without_blanks(type));
    if (found == planner_.types_.end()) {
      throw ExprError(0, fmt::format("no public function takes a {}", quoted_name(type)));
    }
    if (std::ranges::count(plan_.variables, name, &LawVariable::name) > 0) {
      throw ExprError(0, fmt::format("{} is declared twice", quoted_name(name)));
    }
    plan_.variables.push_back({name, found->second});
  }

  void exclude(const LawTerm& function) {
    if (function.kind != LawTerm::Kind::name) {
      throw ExprError(function.offset, "'without' takes the names of functions");
    }
    const auto [first, last] = planner_.operations_.equal_range(function.text);
    if (first == last) {
      refuse(function);
    }
    for (const uint32_t index : std::ranges::subrange(first, last) | std::views::values) {
      plan_.exceptions.insert(index);
    }
  }

  void require_uses() {
    for (const LawVariable& each : plan_.variables) {
      if (each.uses.empty()) {
        throw ExprError(
            0, fmt::format("{} is no constant of the library, and is passed to no function",
                           quoted_name(each.name)));
      }
    }
  }

  void add_part(const spec::LawPart& part, bool needs_claim) {
    NodeId node = term(part.term);
    const bool is_side = part.role == Role::left_side || (part.role == Role::last && side_ == 1);
    if (is_side && type_of(node).sort != Sort::number && type_of(node).sort != Sort::text) {
      throw ExprError(part.term.offset, "each side of '<=>' must end in a number or a text");
    }
    if (part.role == Role::last && side_ == 1) {
      const auto left = std::ranges::find(plan_.parts, Role::left_side, &Plan::Part::role);
      node = compare({.text = "==", .offset = part.term.offset}, left->node, node);
    } else if (part.role == Role::premise || (part.role == Role::last && needs_claim)) {
      require_condition(node, part.term);
    }
    if (!part.name.empty()) {
      if (type_of(node).sort == Sort::nothing || !results_.emplace(part.name, node).second ||
          std::ranges::count(plan_.variables, part.name, &LawVariable::name) > 0) {
        throw ExprError(part.term.offset, fmt::format("{} needs a value, and must be a new name",
                                                      quoted_name(part.name)));
      }
    }
    plan_.parts.push_back({node, part.role, part.name});
    if (part.role == Role::left_side) {
      plan_.has_two_sides = true;
      side_ = 1;
    }
  }

  void add_extra_term(const std::string& text) {
    const size_t before = plan_.nodes.size();
    try {
      plan_.extra_terms.push_back(term(spec::parse_law(text).parts[0].term));
    } catch (const ExprError&) {
      plan_.nodes.resize(before);
      std::erase_if(made_, [&](const auto& each) { return each.second >= before; });
      plan_.extra_terms.push_back(add({.constant = {Datum::Kind::missing}}));
    }
  }

  void require_condition(NodeId id, const LawTerm& term) const {
    if (type_of(id).sort != Sort::number && !is_pointer(type_of(id))) {
      throw ExprError(term.offset, fmt::format("{} is neither true nor false", print(term)));
    }
  }

  NodeId constant(Datum value, std::string text) {
    const Sort sort = value.kind == Datum::Kind::null   ? Sort::null
                      : value.kind == Datum::Kind::text ? Sort::text
                                                        : Sort::number;
    return add({.type = {sort}, .text = std::move(text), .constant = std::move(value)});
  }

  NodeId name(const LawTerm& term) {
    const std::string& text = term.text;
    if (const auto result = results_.find(text); result != results_.end()) {
      if (plan_.nodes[result->second].stage > stage_) {
        throw ExprError(term.offset, fmt::format("orig() comes before {}", quoted_name(text)));
      }
      return result->second;
    }
    auto variable = std::ranges::find(plan_.variables, text, &LawVariable::name);
    if (variable == plan_.variables.end()) {
      if (base::is_one_of(text, "NULL nullptr")) {
        return constant({Datum::Kind::null}, "NULL");
      }
      if (base::is_one_of(text, "true false")) {
        return constant(Datum::of(text == "true" ? 1 : 0), text == "true" ? "1" : "0");
      }
      if (const auto known = planner_.constants_.find(text); known != planner_.constants_.end()) {
        return constant(Datum::of(static_cast<long double>(known->second)), text);
      }
      // A constant that the library no longer has must not become a variable.
      if (is_in_extra_term_ || text.empty() ||
          std::islower(static_cast<unsigned char>(text[0])) == 0 || text != spec::law_name(text) ||
          text.find(':') != std::string::npos) {
        throw ExprError(term.offset, "the library has no constant " + quoted_name(text) +
                                         "; a variable begins with a small letter");
      }
      variable = plan_.variables.insert(variable, {text});
    }
    return add({.kind = Node::Kind::variable,
                .index = static_cast<uint32_t>(variable - plan_.variables.begin())});
  }

  /// How many of the arguments have just the parameter's type. Negative if one does not fit.
  [[nodiscard]] int fit(const Operation& operation, std::span<const NodeId> arguments) const {
    int exact = 0;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Value& parameter = operation.parameters[i];
      const Node& node = plan_.nodes[arguments[i]];
      const Typed type = type_of(arguments[i]);
      const bool drops_const = type.sort == Sort::object && node.kind == Node::Kind::call &&
                               type.value->is_const && !parameter.is_const &&
                               parameter.passing != Passing::value;
      const bool fits = node.kind == Node::Kind::blank ? can_leave_blank(operation, i)
                        : is_open(arguments[i]) ? sort_of_parameter(parameter) != Sort::nothing
                                                : can_pass(type, parameter, interface_);
      if (!fits || drops_const) {
        return -1;
      }
      exact +=
          type.value != nullptr && declared_type(*type.value) == declared_type(parameter) ? 1 : 0;
    }
    return exact;
  }

  /// The overloads that fit best.
  [[nodiscard]] std::vector<uint32_t> overloads(const LawTerm& call,
                                                std::span<const NodeId> arguments) const {
    std::vector<uint32_t> best;
    int best_fit = 0;
    const auto [first, last] = planner_.operations_.equal_range(call.text);
    for (const uint32_t index : std::ranges::subrange(first, last) | std::views::values) {
      const Operation& each = interface_.operations[index];
      const bool is_candidate = each.obstacle.empty() && is_written_as(each, call.kind) &&
                                each.parameters.size() == arguments.size();
      if (const int own = is_candidate ? fit(each, arguments) : -1; own >= best_fit) {
        best.resize(own > std::exchange(best_fit, own) ? 0 : best.size());
        best.push_back(index);
      }
    }
    return best;
  }

  [[noreturn]] void refuse(const LawTerm& call) const {
    const auto found = planner_.operations_.find(call.text);
    if (found == planner_.operations_.end()) {
      const auto keys = std::views::keys(planner_.operations_);
      const std::string near =
          is_in_extra_term_ ? "" : base::nearest(call.text, std::set(keys.begin(), keys.end()));
      throw ExprError(call.offset,
                      fmt::format("there is no public function {}{}", quoted_name(call.text),
                                  near.empty() ? "" : "; did you mean " + quoted_name(near) + "?"));
    }
    const std::string& obstacle = interface_.operations[found->second].obstacle;
    throw ExprError(call.offset, obstacle.empty() ? fmt::format("{} does not take these arguments",
                                                                quoted_name(call.text))
                                                  : fmt::format("{} cannot be called, since {}",
                                                                quoted_name(call.text), obstacle));
  }

  /// Gives the variables of an argument their type, and notes where they go.
  void pass(NodeId id, LawVariable::Use use) {
    Node& node = plan_.nodes[id];
    const Value& parameter = interface_.operations[use.operation].parameters[use.parameter];
    if (node.kind == Node::Kind::variable && !is_in_extra_term_) {
      LawVariable& variable = plan_.variables[node.index];
      variable.type = variable.type == nullptr ? &parameter : variable.type;
      if (can_pass(type_of(id), parameter, interface_)) {
        variable.uses.push_back(use);
      }
    } else if (node.kind == Node::Kind::binary && base::is_one_of(node.text, "+ - * |")) {
      node.type.sort = sort_of_parameter(parameter);
      for (const NodeId operand : node.operands) {
        pass(operand, use);
      }
    }
  }

  NodeId add_call(uint32_t index, std::vector<NodeId> arguments) {
    const Operation& operation = interface_.operations[index];
    std::vector<bool> is_blank;
    for (size_t i = 0; i < arguments.size(); ++i) {
      is_blank.push_back(plan_.nodes[arguments[i]].kind == Node::Kind::blank);
      pass(arguments[i], {index, i});
    }
    const std::optional<size_t> output = output_of(operation, is_blank);
    return add({.kind = Node::Kind::call,
                .type = value_of_call(operation, output),
                .index = index,
                .operands = std::move(arguments),
                .output = output});
  }

  NodeId original(const LawTerm& term) {
    const size_t outer = std::exchange(stage_, 0);
    const NodeId id = this->term(term);
    stage_ = outer;
    return id;
  }

  NodeId call(const LawTerm& call) {
    const bool is_unary = call.kind == LawTerm::Kind::call && call.operands.size() == 1;
    if (is_unary && call.text == "orig") {
      return original(call.operands[0]);
    }
    std::vector<NodeId> arguments;
    arguments.reserve(call.operands.size());
    for (const LawTerm& each : call.operands) {
      arguments.push_back(each.kind == LawTerm::Kind::blank ? add({Node::Kind::blank})
                                                            : term(each));
    }
    const std::vector<uint32_t> fitting = overloads(call, arguments);
    if (fitting.empty() && is_unary && call.text == "size" &&
        (is_open(arguments[0]) || type_of(arguments[0]).sort == Sort::text)) {
      return add({.kind = Node::Kind::size, .type = {Sort::number}, .operands = arguments});
    }
    if (fitting.empty()) {
      refuse(call);
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      const auto type_in = [&](uint32_t each) {
        return declared_type(interface_.operations[each].parameters[i]);
      };
      for (const uint32_t other : is_open(arguments[i]) ? fitting : std::vector<uint32_t>()) {
        if (type_in(other) != type_in(fitting[0])) {
          throw ExprError(
              call.operands[i].offset,
              fmt::format("{} could have several types; begin the law with 'for {} {}:'",
                          print(call.operands[i]), type_in(fitting[0]), print(call.operands[i])));
        }
      }
    }
    return add_call(fitting[0], std::move(arguments));
  }

  /// Objects that are not held by pointer are compared as their class does it.
  NodeId compare_objects(const LawTerm& term, const std::vector<NodeId>& sides) {
    LawTerm equality{.kind = LawTerm::Kind::method, .text = "operator=="};
    std::vector<uint32_t> fitting = overloads(equality, sides);
    equality.kind = LawTerm::Kind::call;
    fitting = fitting.empty() ? overloads(equality, sides) : fitting;
    if (fitting.empty()) {
      throw ExprError(term.offset, "these objects have no operator==; compare what they show");
    }
    const NodeId equal = add_call(fitting[0], sides);
    return term.text == "==" ? equal
                             : add({.kind = Node::Kind::unary,
                                    .type = {Sort::number},
                                    .text = "!",
                                    .operands = {equal}});
  }

  NodeId compare(const LawTerm& term, NodeId left, NodeId right) {
    const Typed a = type_of(left);
    const Typed b = type_of(right);
    if (a.sort == Sort::object && b.sort == Sort::object && !(is_pointer(a) && is_pointer(b))) {
      return compare_objects(term, {left, right});
    }
    const bool has_null = a.sort == Sort::null || b.sort == Sort::null;
    if (has_null ? !is_pointer(a) || !is_pointer(b) : a.sort != b.sort || a.sort == Sort::nothing) {
      throw ExprError(term.offset,
                      is_open(left) || is_open(right)
                          ? "the type of a variable is not known here; declare it with 'for'"
                          : "these two cannot be compared");
    }
    return add({.kind = Node::Kind::binary,
                .type = {Sort::number},
                .text = term.text,
                .operands = {left, right}});
  }

  NodeId operation(const LawTerm& term) {
    Node node{.kind = term.operands.size() == 1 ? Node::Kind::unary : Node::Kind::binary,
              .type = {Sort::number},
              .text = term.text};
    for (const LawTerm& each : term.operands) {
      node.operands.push_back(this->term(each));
    }
    if (base::is_one_of(term.text, "== !=")) {
      return compare(term, node.operands[0], node.operands[1]);
    }
    const auto all_are = [&](Sort sort) {
      return std::ranges::all_of(
          node.operands, [&](NodeId id) { return is_open(id) || type_of(id).sort == sort; });
    };
    if (base::is_one_of(term.text, "! && ||")) {
      for (size_t i = 0; i < node.operands.size(); ++i) {
        is_open(node.operands[i]) ? void() : require_condition(node.operands[i], term.operands[i]);
      }
    } else if (term.text == "+" && all_are(Sort::text)) {
      node.type.sort = all_are(Sort::number) ? Sort::nothing : Sort::text;
    } else if (!all_are(Sort::number)) {
      throw ExprError(term.offset, quoted_name(term.text) + " takes numbers");
    }
    return add(std::move(node));
  }

  NodeId new_term(const LawTerm& term) {
    switch (term.kind) {
    case LawTerm::Kind::name:
      return name(term);
    case LawTerm::Kind::number:
      return constant(Datum::of(term.text.find_first_of(".eE") == std::string::npos ||
                                        term.text.starts_with("0x")
                                    ? std::strtold(term.text.c_str(), nullptr)
                                    : std::strtod(term.text.c_str(), nullptr)),
                      "");
    case LawTerm::Kind::text:
      return constant({Datum::Kind::text, 0, term.text}, "");
    case LawTerm::Kind::blank:
      throw ExprError(term.offset, "'_' stands only for an argument");
    case LawTerm::Kind::unary:
    case LawTerm::Kind::binary:
      return operation(term);
    default:
      return call(term);
    }
  }

  /// Extra terms share their calls.
  NodeId term(const LawTerm& term) {
    if (!is_in_extra_term_) {
      return new_term(term);
    }
    const std::pair key(stage_, print(term));
    const auto known = made_.find(key);
    return known != made_.end() ? known->second : made_.emplace(key, new_term(term)).first->second;
  }

  const Planner& planner_;
  const Interface& interface_;
  Plan plan_;
  std::map<std::string, NodeId> results_;
  std::map<std::pair<size_t, std::string>, NodeId> made_; ///< by stage and text
  size_t stage_ = 0;
  uint8_t side_ = 0;
  bool is_in_extra_term_ = false;
};

Planner::Planner(const Interface& interface)
    : interface_(interface), constants_(interface.constants) {
  for (uint32_t i = 0; i < interface.operations.size(); ++i) {
    operations_.emplace(callee_of(interface.operations[i]), i);
    for (const Value& parameter : interface.operations[i].parameters) {
      if (sort_of_parameter(parameter) != Sort::nothing) {
        types_.emplace(without_blanks(declared_type(parameter)), &parameter);
      }
    }
  }
  for (const auto& [name, type] : interface.types) {
    constants_.insert(type.enumerators.begin(), type.enumerators.end());
  }
}

Plan Planner::plan(const spec::Law& law, std::span<const ExtraTerm> extra_terms,
                   bool needs_claim) const {
  Plan plan = Binder(*this).bind(law, extra_terms, needs_claim);
  for (Node& node : plan.nodes) {
    if (node.kind == Node::Kind::variable) {
      const Value* type = plan.variables[node.index].type;
      node.type = {sort_of_parameter(*type), type};
    }
  }
  return plan;
}

std::optional<Plan> Planner::try_plan(const spec::Law& law, std::span<const ExtraTerm> extra_terms,
                                      bool needs_claim) const {
  try {
    return plan(law, extra_terms, needs_claim);
  } catch (const ExprError&) {
    return std::nullopt;
  }
}

} // namespace tacit::api

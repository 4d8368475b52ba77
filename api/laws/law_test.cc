#include "api/laws/law_test.h"

#include "api/code/literals.h"
#include "api/code/test_file.h"
#include "api/search/validity.h"
#include "base/text.h"

#include <fmt/core.h>

#include <numeric>
#include <ranges>

namespace tacit::api {
namespace {

constexpr std::string_view to_its_end = "(size_t)-1";

/// Each call gets a statement. A text is copied at once, since a later call may free it.
class LawWriter {
public:
  LawWriter(const Plan& plan, const Case& broken, const Library& library,
            std::span<const Operand> products, Names& names)
      : plan_(plan), case_(broken), library_(library), products_(products), names_(names),
        operands_(plan.nodes.size()), texts_(plan.variables.size()) {}

  std::string write() {
    auto part = plan_.parts.begin();
    const auto end_parts_before = [&](size_t stage) {
      for (; part != plan_.parts.end() &&
             2 * static_cast<size_t>(part - plan_.parts.begin() + 1) < stage;
           ++part) {
        if (part->role == spec::LawPart::Role::premise) {
          add(fmt::format("if (!({})) return 0;", condition(part->node)));
        }
      }
    };
    for (const NodeId id : plan_.order) {
      end_parts_before(plan_.nodes[id].stage);
      is_in_claim_ = plan_.nodes[id].stage == 0 || part + 1 == plan_.parts.end();
      operands_[id] = operand_of(id);
    }
    add(fmt::format("assert({});", condition(plan_.parts.back().node)));
    return body_;
  }

private:
  void add(const std::string& statement) { body_ += "  " + statement + "\n"; }

  std::string define(const std::string& type, std::string_view model, const std::string& value) {
    std::string name = names_.fresh(model, "value");
    add(fmt::format("{} = {};", declare(type, name), value));
    return name;
  }

  std::string copy_text(std::string_view model, std::string_view bytes, std::string_view size) {
    return define("test_text", model, fmt::format("test_copy({}, {})", bytes, size));
  }

  [[nodiscard]] Sort sort_of(NodeId id) const { return plan_.nodes[id].type.sort; }

  [[nodiscard]] std::string condition(NodeId id) const {
    return operands_[id].text + (sort_of(id) == Sort::text ? ".bytes" : "");
  }

  /// As an operand of an operator.
  [[nodiscard]] std::string enclosed(NodeId id) const {
    const bool is_compound =
        plan_.nodes[id].kind == Node::Kind::binary && sort_of(id) != Sort::text;
    return is_compound ? "(" + condition(id) + ")" : condition(id);
  }

  [[nodiscard]] std::string count_of(NodeId text, const Value* array) const {
    const bool is_wide = array != nullptr && array->kind == Kind::array && array->bytes > 1;
    return operands_[text].text + ".size" + (is_wide ? fmt::format(" / {}", array->bytes) : "");
  }

  Operand variable(const Node& node) {
    const Argument& value = case_.values[node.index];
    const LawVariable& variable = plan_.variables[node.index];
    switch (node.type.sort) {
    case Sort::object:
      return products_[node.side * case_.state.size() + value.object];
    case Sort::item:
      return {fmt::format("test_items[{}]", value.number)};
    case Sort::text:
      if (texts_[node.index].empty()) {
        texts_[node.index] = copy_text(variable.name, string_literal(value.bytes),
                                       std::to_string(value.bytes.size()));
      }
      return {texts_[node.index]};
    default:
      const auto [operation, parameter] = variable.uses[0];
      return {number_literal(value.number, *variable.type, library_.interface,
                             library_.usage.of(operation).parameters[parameter])};
    }
  }

  Operand constant(const Node& node) {
    const Datum& value = node.constant;
    if (value.kind == Datum::Kind::text) {
      return {copy_text("text", string_literal(value.bytes), std::to_string(value.bytes.size()))};
    }
    return {node.text.empty() ? describe(value) : node.text, true};
  }

  std::string binary(const Node& node) {
    const NodeId left = node.operands[0];
    const NodeId right = node.operands[1];
    const bool compares = node.text == "==" || node.text == "!=";
    const std::string_view negation = node.text == "!=" ? "!" : "";
    if (sort_of(left) == Sort::text && sort_of(right) == Sort::text &&
        (compares || node.text == "+")) {
      const std::string pair = operands_[left].text + ", " + operands_[right].text;
      return compares ? fmt::format("{}test_same({})", negation, pair)
                      : define("test_text", "whole", "test_join(" + pair + ")");
    }
    const auto side = [&](NodeId id) {
      return (sort_of(id) == Sort::object && !operands_[id].is_pointer ? "&" : "") + enclosed(id);
    };
    const auto is_real = [&](NodeId id) {
      return plan_.nodes[id].type.value != nullptr && plan_.nodes[id].type.value->is_real;
    };
    return compares && is_real(left) && is_real(right)
               ? fmt::format("{0}({1} == {2} || (isnan({1}) && isnan({2})))", negation, side(left),
                             side(right))
               : fmt::format("{} {} {}", side(left), node.text, side(right));
  }

  /// Declares what the call is to write to.
  Operand blank(const Operation& operation, size_t index) {
    const Value& parameter = operation.parameters[index];
    if (is_output_stream(parameter)) {
      const std::string name = names_.fresh("stream", "stream");
      add("std::ostringstream " + name + ";");
      return {name};
    }
    if (!is_input(parameter)) {
      return {"&" + define(variable_type(parameter), parameter.name, "NULL")};
    }
    if (parameter.is_text) {
      const std::string name = names_.fresh(parameter.name, "buffer");
      add(fmt::format("static {} {}[{}];", parameter.type == "void" ? "char" : parameter.type, name,
                      room_for(parameter) + 1));
      return {name};
    }
    const std::string start = std::to_string(is_size_cell(operation, index) ? output_room : 0);
    return {(parameter.passing == Passing::pointer ? "&" : "") +
            define(parameter.type, parameter.name, fmt::format("({}){}", parameter.type, start))};
  }

  Operand argument(const Node& call, size_t index) {
    const Operation& operation = library_.interface.operations[call.index];
    const Value& parameter = operation.parameters[index];
    const NodeId id = call.operands[index];
    const Node& node = plan_.nodes[id];
    const std::string cast = library_.interface.is_cxx ? "(" + parameter.type + ")" : "";
    if (node.kind == Node::Kind::blank) {
      const std::optional<size_t> array = array_measured_by(operation, index);
      return !array ? blank(operation, index)
             : plan_.nodes[call.operands[*array]].kind == Node::Kind::blank
                 ? Operand{cast + std::to_string(room_for(operation.parameters[*array]))}
                 : Operand{cast + "(" +
                           count_of(call.operands[*array], &operation.parameters[*array]) + ")"};
    }
    if (node.kind == Node::Kind::call && (operands_[id].is_pointer || sort_of(id) == Sort::text)) {
      add(fmt::format(
          fmt::runtime(is_in_claim_ ? "assert({} != NULL);" : "if ({} == NULL) return 0;"),
          condition(id)));
    }
    if (sort_of(id) != Sort::text) {
      return sort_of(id) == Sort::number
                 ? Operand{cast + (cast.empty() ? condition(id) : enclosed(id))}
                 : operands_[id];
    }
    return {parameter.kind == Kind::string
                ? fmt::format("{0}({1}.bytes, {1}.size)", parameter.type, operands_[id].text)
            : base::is_one_of(parameter.type, "char void")
                ? condition(id)
                : fmt::format("({}){}", variable_type(parameter), condition(id))};
  }

  static std::string target_of(const Operand& blank) {
    return blank.text.substr(blank.text.starts_with('&') ? 1 : 0);
  }

  Operand output(const Operation& operation, size_t index, const std::string& expression,
                 std::span<const Operand> arguments) {
    const Value& parameter = operation.parameters[index];
    const std::string written = target_of(arguments[index]);
    const Extent extent = extent_of(operation, index);
    if (!parameter.is_text || extent == Extent::cell || extent == Extent::terminator) {
      add(expression + ";");
      return {
          is_output_stream(parameter)
              ? copy_text("text", written + ".str().data()", written + ".str().size()")
          : !parameter.is_text
              ? written
              : copy_text("text", written,
                          extent == Extent::cell ? target_of(arguments[index + 1]) : to_its_end)};
    }
    const std::string size =
        define("size_t", "size", extent == Extent::result ? expression : "(" + expression + ", 0)");
    add(fmt::format("if ({0} == 0) for ({0} = sizeof {1}; {0} > 0 && {1}[{0} - 1] == 0;) {0}--;",
                    size, written));
    add(fmt::format("assert({} < sizeof {});", size, written));
    return {copy_text("text", written, size)};
  }

  Operand result(const Node& node, const std::string& expression,
                 std::span<const Operand> arguments) {
    const Operation& operation = library_.interface.operations[node.index];
    const Value& value = *node.type.value;
    const std::string& model = operation.callee;
    if (node.type.sort == Sort::nothing || &value != &operation.result) {
      add(expression + ";");
      const std::string product = node.type.sort == Sort::nothing
                                      ? ""
                                      : target_of(arguments[&value - operation.parameters.data()]);
      return {node.type.sort == Sort::text ? copy_text("text", product, to_its_end) : product,
              true};
    }
    if (value.kind == Kind::string) {
      const std::string whole = define("const " + value.type, model, expression);
      return {copy_text("text", whole + ".data()", whole + ".size()")};
    }
    if (node.type.sort == Sort::text) {
      return {value.length < 0 ? copy_text(model, expression, to_its_end)
                               : copy_text("text", define(variable_type(value), model, expression),
                                           target_of(arguments[value.length]))};
    }
    if (operation.form == Form::constructor || operation.form == Form::declaration) {
      const std::string name = names_.fresh(model, "object");
      add(declare(value.type, name) + (!expression.empty()         ? "(" + expression + ");"
                                       : library_.interface.is_cxx ? "{};"
                                                                   : " = {0};"));
      return {name};
    }
    const bool is_pointer = node.type.sort != Sort::number && is_held_by_pointer(value);
    return {define(is_pointer ? variable_type(value) : value.type, model, expression), is_pointer};
  }

  Operand call(const Node& node) {
    const Operation& operation = library_.interface.operations[node.index];
    std::vector<Operand> arguments;
    arguments.reserve(node.operands.size());
    for (size_t i = 0; i < node.operands.size(); ++i) {
      arguments.push_back(argument(node, i));
    }
    const std::string expression = call_expression(operation, arguments);
    return node.output ? output(operation, *node.output, expression, arguments)
                       : result(node, expression, arguments);
  }

  Operand operand_of(NodeId id) {
    const Node& node = plan_.nodes[id];
    switch (node.kind) {
    case Node::Kind::variable:
      return variable(node);
    case Node::Kind::constant:
      return constant(node);
    case Node::Kind::call:
      return call(node);
    case Node::Kind::size:
      return {count_of(node.operands[0], plan_.nodes[node.operands[0]].type.value)};
    case Node::Kind::unary:
      return {fmt::format("{}({})", node.text, condition(node.operands[0]))};
    case Node::Kind::binary:
      return {binary(node)};
    default:
      return {};
    }
  }

  const Plan& plan_;
  const Case& case_;
  const Library& library_;
  std::span<const Operand> products_;
  Names& names_;
  std::vector<Operand> operands_;
  std::vector<std::string> texts_; ///< the variables of the test for those of the law
  std::string body_;
  bool is_in_claim_ = false;
};

} // namespace

std::string law_test_source(const std::string& law, const Plan& plan, Case broken,
                            LawContext& context) {
  const std::vector<CallIndex> places =
      drop_unmade_calls(broken.state, context.runner.run(broken.state));
  std::vector<CallIndex> all(broken.state.size());
  std::iota(all.begin(), all.end(), 0);
  Sequence states;
  Ending ending;
  for (Argument& each : broken.values) {
    each.object = each.object == no_call ? no_call : places[each.object];
  }
  for (size_t side = 0; side < (plan.has_two_sides ? 2 : 1); ++side) {
    const std::map<CallIndex, CallIndex> copies = append_calls(states, broken.state, all);
    for (const Argument& each : broken.values) {
      ending.objects.push_back(each.object == no_call ? no_call : copies.at(each.object));
    }
  }
  for (const Node& node : plan.nodes) {
    if (node.kind == Node::Kind::call) {
      ending.operations.push_back(node.index);
    }
  }
  ending.write = [&](std::span<const Operand> products, Names& names) {
    return (states.empty() ? "" : "\n") +
           LawWriter(plan, broken, context.library, products, names).write();
  };
  const Outcome outcome = context.runner.run(states);
  return test_source(
      {.sequence = states, .outcome = outcome, .comments = {"law " + law}, .ending = ending},
      context.library.interface, context.library.usage);
}

} // namespace tacit::api

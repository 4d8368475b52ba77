#include "api/code/test_file.h"

#include "api/code/arrays.h"
#include "api/code/assertions.h"
#include "api/code/expressions.h"
#include "api/code/literals.h"
#include "api/code/names.h"
#include "api/code/support_code.h"
#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace tacit::api {
namespace {

using NoteKind = abi::Note;

constexpr std::string_view leak_check = R"(
int main(void) {
  size_t before = 0;
  int round;
  for (round = 0; round < 1100; round++) {
    before = round == 100 ? mallinfo2().uordblks : before;
    scenario();
  }
  assert(mallinfo2().uordblks < before + 8000);
  return 0;
}
)";

class TestWriter {
public:
  TestWriter(const TestPlan& plan, const Interface& interface, const Usage& usage)
      : plan_(plan), sequence_(plan.sequence), interface_(interface), usage_(usage),
        body_{interface, Names(interface)}, variables_(sequence_.size()) {}

  std::string write() {
    name_products();
    if (plan_.expectation.seconds != 0) {
      body_.add(fmt::format("alarm({});", plan_.expectation.seconds));
    }
    for (size_t first = 0; first < sequence_.size(); first += loop_size(sequence_, first)) {
      sequence_[first].iterations == 0 ? write_call(first) : write_loop(first);
    }
    body_.text += plan_.ending.write ? plan_.ending.write(variables_, body_.names) : "";
    const std::string code =
        callbacks_ +
        (plan_.expectation.frees_all
             ? fmt::format("static void scenario(void) {{\n{}}}\n{}", body_.text, leak_check)
             : fmt::format("int main(void) {{\n{}  return 0;\n}}\n", body_.text));
    const std::string whole = support_code_for(code) + code;
    std::string text;
    for (const std::string& comment : plan_.comments) {
      text += fmt::format("/* {} */\n", comment_text(comment));
    }
    return fmt::format("{}#undef NDEBUG\n{}\n{}\n{}", text,
                       standard_includes_for(whole, interface_.is_cxx), includes(), whole);
  }

private:
  [[nodiscard]] const Operation& operation_at(size_t call) const {
    return interface_.operations[sequence_[call].operation];
  }

  [[nodiscard]] std::string includes() const {
    std::set<std::string> needed;
    std::vector<uint32_t> called = plan_.ending.operations;
    std::ranges::transform(sequence_, std::back_inserter(called), &Call::operation);
    for (const uint32_t each : called) {
      if (const auto root = interface_.roots.find(interface_.operations[each].header);
          root != interface_.roots.end()) {
        needed.insert(root->second);
      }
    }
    std::string text;
    for (const auto& [path, header] : interface_.includes) {
      text += needed.contains(path) ? include_directives(header, plan_.repeats_includes) : "";
    }
    return text;
  }

  void name_products() {
    std::set<size_t> needed{plan_.expectation.call, plan_.expectation.distinct_from};
    needed.insert(plan_.ending.objects.begin(), plan_.ending.objects.end());
    for (const Call& call : sequence_) {
      for (const Argument& each : call.arguments) {
        needed.insert({each.object, each.carried});
      }
    }
    if (plan_.expectation.call != no_call) {
      for (const Note& note : notes_of(plan_.outcome.calls[plan_.expectation.call])) {
        needed.insert(note.kind == NoteKind::object ? note.number() : no_call);
      }
    }
    for (size_t i = 0; i < sequence_.size(); ++i) {
      const Operation& operation = operation_at(i);
      if (const std::string source = derived_class_source(operation.callee, interface_);
          callbacks_.find(source) == std::string::npos) {
        callbacks_ += source;
      }
      const Value* product = product_of(operation);
      if (product != nullptr &&
          (needed.contains(i) || !is_input(*product) || !is_held_by_pointer(*product))) {
        variables_[i] = {body_.names.fresh(product->is_text ? "text" : product->type, "object"),
                         is_held_by_pointer(*product)};
      }
    }
  }

  /// Whether the arguments must have exactly their parameters' types, since nothing converts them.
  [[nodiscard]] bool needs_exact_types(const Operation& operation) const {
    return operation.variadic_id != 0 ||
           std::ranges::any_of(interface_.operations, [&](const Operation& each) {
             return each.name == operation.name && each.id != operation.id && interface_.is_cxx &&
                    (each.form != Form::method || operation.form != Form::method ||
                     each.parameters[0].type == operation.parameters[0].type);
           });
  }

  /// Sets `variable` if the argument is one.
  Operand operand(size_t call, size_t index, std::string& variable) {
    const Operation& operation = operation_at(call);
    const Value& parameter = operation.parameters[index];
    const Argument& argument = sequence_[call].arguments[index];
    if (!is_input(parameter)) {
      const bool is_product = product_of(operation) == &parameter;
      variable = is_product ? variables_[call].text : body_.names.fresh(parameter.name, "output");
      if (!is_product || sequence_[call].iterations == 0) {
        body_.add(declare(variable_type(parameter), variable) + " = NULL;");
      }
      return {argument.is_null ? "NULL" : "&" + variable};
    }
    if (argument.is_null) {
      const std::string type =
          parameter.kind == Kind::callback ? parameter.type : variable_type(parameter);
      return {needs_exact_types(operation) ? fmt::format("({})NULL", type) : "NULL", true};
    }
    if (argument.object != no_call) {
      const Operand& object = argument.carried == no_call
                                  ? variables_[argument.object]
                                  : cursors_.at({argument.object, argument.carried});
      const bool drops_const = parameter.kind == Kind::token && !parameter.is_const &&
                               product_of(operation_at(argument.object))->is_const;
      return {(drops_const ? "(void *)" : "") + object.text, object.is_pointer};
    }
    switch (parameter.kind) {
    case Kind::array:
      return {array_operand(body_, parameter, argument, variable)};
    case Kind::string: {
      const bool has_zero = argument.bytes.find('\0') != std::string::npos;
      return {fmt::format("{}({}{})", parameter.type,
                          text_operand(body_, parameter, argument, variable),
                          has_zero ? fmt::format(", {}", argument.bytes.size()) : "")};
    }
    case Kind::token:
      return {fmt::format("test_items[{}]", argument.number)};
    case Kind::callback: {
      const std::string name = body_.names.fresh(parameter.name, "callback");
      callbacks_ +=
          callback_source(parameter, interface_.type_of(parameter), name, argument.number) + "\n";
      return {name};
    }
    default:
      return {number_literal(argument.number, parameter, interface_,
                             usage_.of(sequence_[call].operation).parameters[index],
                             needs_exact_types(operation))};
    }
  }

  [[nodiscard]] std::string statement_of(size_t call, const std::string& expression) const {
    const Operation& operation = operation_at(call);
    const std::string& name = variables_[call].text;
    const bool constructs =
        operation.form == Form::constructor || operation.form == Form::declaration;
    const std::string value =
        constructs ? fmt::format("{}({})", operation.callee, expression) : expression;
    if (name.empty() || product_of(operation) != &operation.result) {
      const bool is_wrapped = operation.callee.starts_with("operator") && value.starts_with('(');
      const bool has_address = value.starts_with('&');
      const std::string bare = value.substr(has_address ? 1 : 0);
      return (is_wrapped && !has_address && value.ends_with(')') &&
                      bare.find('(', 1) == std::string::npos
                  ? bare.substr(1, bare.size() - 2)
                  : bare) +
             ";";
    }
    const std::string declaration = declare(variable_type(operation.result), name);
    if (sequence_[call].iterations != 0) {
      return fmt::format("{} = {};", name, value);
    }
    if (operation.form == Form::declaration) {
      return declaration + (interface_.is_cxx ? "{};" : " = {0};");
    }
    // Parentheses around a temporary could be read as a declaration.
    const bool is_ambiguous = expression.starts_with("std::") && operation.parameters.size() == 1;
    return !constructs          ? fmt::format("{} = {};", declaration, expression)
           : expression.empty() ? declaration + ";"
           : is_ambiguous       ? fmt::format("{}(({}));", declaration, expression)
                                : fmt::format("{}({});", declaration, expression);
  }

  void write_throwing(size_t call, const std::string& expression, std::span<const Note> notes) {
    const Operation& operation = operation_at(call);
    const std::string made = operation.form == Form::constructor
                                 ? fmt::format("(void){}({})", operation.callee, expression)
                                 : expression;
    assert_throws(body_, made, notes);
  }

  void assert_identity(size_t call, const Note& note) {
    const auto address_of = [&](size_t index) {
      return fmt::format("(const void *){}{}", variables_[index].is_pointer ? "" : "&",
                         variables_[index].text);
    };
    const std::string& name = variables_[call].text;
    if (note.kind == NoteKind::null) {
      body_.add_assertion(name + " == NULL");
    } else if (note.number() != abi::no_call) {
      body_.add_assertion(fmt::format("{} == {}", name, address_of(note.number())));
    } else if (plan_.expectation.distinct_from != no_call) {
      body_.add_assertion(
          fmt::format("{} != {}", name, address_of(plan_.expectation.distinct_from)));
    } else {
      body_.add_assertion(name + " != NULL");
    }
  }

  /// The notes are in the order in which stubs.cc and the interpreter make them.
  void write_asserted(size_t call, const std::string& expression,
                      const std::vector<std::string>& arguments, std::span<const Note> notes) {
    const Operation& operation = operation_at(call);
    const Value& result = operation.result;
    const auto take = [&] { return std::exchange(notes, notes.subspan(1)).front(); };
    if (product_of(operation) != &result && !notes.empty() && is_input(result) &&
        assert_result(body_, result, expression, notes.front())) {
      take();
    } else {
      body_.add(statement_of(call, expression));
    }
    if (result.is_text && is_input(result)) {
      assert_text(body_, result, variables_[call].text, take());
    } else if (result.kind == Kind::token && notes.front().kind == NoteKind::number) {
      body_.add_assertion(
          fmt::format("{0} && *(const int *){0} == {1}", variables_[call].text, take().number()));
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (const Value& each = operation.parameters[i]; each.is_text && !is_input(each)) {
        assert_text(body_, each, arguments[i], take());
      }
    }
    if (!callbacks_.empty() && support_code_for(callbacks_).find("test_log") != std::string::npos) {
      const bool was_told = !notes.empty() && notes.front().kind == NoteKind::callbacks;
      body_.add_assertion(is_text("test_log", was_told ? take().bytes : ""));
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (is_output_array(operation.parameters[i], sequence_[call].arguments[i])) {
        assert_output(body_, operation.parameters[i], arguments[i], take().bytes);
      }
    }
    if (!notes.empty()) {
      assert_identity(call, take());
    }
  }

  void write_call(size_t call) {
    std::vector<std::string> arguments(sequence_[call].arguments.size());
    std::vector<Operand> operands(arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i) {
      operands[i] = operand(call, i, arguments[i]);
    }
    const std::string expression = call_expression(operation_at(call), operands);
    const bool is_asserted = call == plan_.expectation.call && sequence_[call].iterations == 0;
    const std::vector<Note> notes =
        is_asserted ? notes_of(plan_.outcome.calls[call]) : std::vector<Note>();
    if (is_asserted && call > 0 &&
        support_code_for(callbacks_).find("test_log") != std::string::npos) {
      body_.add("test_log[test_log_size = 0] = 0;");
    }
    const uint32_t failing = sequence_[call].failing_allocation;
    if (failing != 0) {
      body_.add(fmt::format("test_failing_allocation = {};", failing));
    }
    if (plan_.outcome.calls[call].status == Status::threw) {
      write_throwing(call, expression, notes);
    } else if (is_asserted) {
      write_asserted(call, expression, arguments, notes);
    } else {
      body_.add(statement_of(call, expression));
    }
    if (failing != 0) {
      body_.add("test_failing_allocation = 0;");
    }
  }

  void declare_cursor(const Argument& argument) {
    const Operand& start = variables_[argument.object];
    const Operand cursor{body_.names.fresh("last", "last"),
                         variables_[argument.carried].is_pointer};
    body_.add(fmt::format(
        "{} = {}{};",
        declare(variable_type(*product_of(operation_at(argument.carried))), cursor.text),
        start.is_pointer == cursor.is_pointer ? ""
        : start.is_pointer                    ? "*"
                                              : "&",
        start.text));
    cursors_[{argument.object, argument.carried}] = cursor;
  }

  void write_loop(size_t first) {
    const size_t end = first + loop_size(sequence_, first);
    for (size_t i = first; i < end; ++i) {
      if (const Operand& variable = variables_[i]; !variable.text.empty()) {
        body_.add(declare(variable_type(*product_of(operation_at(i))), variable.text) +
                  (variable.is_pointer ? " = NULL;" : ";"));
      }
    }
    cursors_.clear();
    for (size_t i = first; i < end; ++i) {
      for (const Argument& each : sequence_[i].arguments) {
        if (each.carried != no_call && !cursors_.contains({each.object, each.carried})) {
          declare_cursor(each);
        }
      }
    }
    body_.add(fmt::format("for (int lap = 0; lap < {}; lap++) {{", sequence_[first].iterations));
    body_.indent += "  ";
    for (size_t i = first; i < end; ++i) {
      write_call(i);
    }
    for (const auto& [calls, cursor] : cursors_) {
      body_.add(fmt::format("{} = {};", cursor.text, variables_[calls.second].text));
    }
    body_.indent.resize(body_.indent.size() - 2);
    body_.add("}");
  }

  const TestPlan& plan_;
  const Sequence& sequence_;
  const Interface& interface_;
  const Usage& usage_;
  TestBody body_;
  std::vector<Operand> variables_; ///< for each call's product; without text if it needs none
  /// The variables that start as one call's product, and are replaced by another's in a loop.
  std::map<std::pair<CallIndex, CallIndex>, Operand> cursors_;
  std::string callbacks_;
};

} // namespace

std::string test_source(const TestPlan& plan, const Interface& interface, const Usage& usage) {
  return TestWriter(plan, interface, usage).write();
}

} // namespace tacit::api

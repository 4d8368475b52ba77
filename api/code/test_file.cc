#include "api/code/test_file.h"

#include "api/code/expressions.h"
#include "api/code/helpers.h"
#include "api/code/literals.h"
#include "api/code/names.h"
#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include <cxxabi.h>

namespace tacit::api {
namespace {

using NoteKind = abi::Note;

/// Longer texts are asserted by their checksums.
constexpr size_t max_asserted_bytes = 600;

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

std::string demangled(std::string_view name) {
  const std::string mangled(name.substr(name.starts_with('*') ? 1 : 0));
  const std::unique_ptr<char, decltype(&std::free)> text(
      __cxxabiv1::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return text == nullptr ? mangled : text.get();
}

uint32_t checksum_of(std::string_view bytes) {
  uint32_t sum = 0;
  for (const unsigned char byte : bytes) {
    sum = 31 * sum + byte;
  }
  return sum;
}

std::string has_bytes(const std::string& pointer, std::string_view bytes) {
  return bytes.size() > max_asserted_bytes
             ? fmt::format("test_checksum({}, {}) == {}u", pointer, bytes.size(),
                           checksum_of(bytes))
             : fmt::format("memcmp({}, {}, {}) == 0", pointer, string_literal(bytes), bytes.size());
}

std::string is_text(const std::string& pointer, std::string_view text) {
  return text.size() > max_asserted_bytes
             ? fmt::format("strlen({}) == {} && {}", pointer, text.size(), has_bytes(pointer, text))
             : fmt::format("strcmp({}, {}) == 0", pointer, string_literal(text));
}

std::string as_characters(const std::string& variable, const Value& value) {
  return value.type == "char" ? variable : "(const char *)" + variable;
}

class TestWriter {
public:
  TestWriter(const TestPlan& plan, const Interface& interface, const Usage& usage)
      : plan_(plan), sequence_(plan.sequence), interface_(interface), usage_(usage),
        names_(interface), variables_(sequence_.size()) {}

  std::string write() {
    name_products();
    if (plan_.expectation.seconds != 0) {
      add(fmt::format("alarm({});", plan_.expectation.seconds));
    }
    for (size_t first = 0; first < sequence_.size(); first += loop_size(sequence_, first)) {
      sequence_[first].laps == 0 ? write_call(first) : write_loop(first);
    }
    body_ += plan_.ending.write ? plan_.ending.write(variables_, names_) : "";
    const std::string code =
        callbacks_ +
        (plan_.expectation.frees_all
             ? fmt::format("static void scenario(void) {{\n{}}}\n{}", body_, leak_check)
             : fmt::format("int main(void) {{\n{}  return 0;\n}}\n", body_));
    const std::string whole = helpers_for(code) + code;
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

  void add(const std::string& statement) { body_ += indent_ + statement + "\n"; }
  void add_assertion(const std::string& condition) { // A macro does not know that template
                                                     // arguments belong together.
    const bool has_template =
        condition.find(',', condition.find('<')) != std::string::npos && interface_.is_cxx;
    add(has_template ? fmt::format("assert(({}));", condition)
                     : fmt::format("assert({});", condition));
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
        variables_[i] = {names_.fresh(product->is_text ? "text" : product->type, "object"),
                         is_held_by_pointer(*product)};
      }
    }
  }

  /// Whether nothing converts an argument to the type of its parameter.
  [[nodiscard]] bool needs_exact_types(const Operation& operation) const {
    return operation.variadic_id != 0 ||
           std::ranges::any_of(interface_.operations, [&](const Operation& each) {
             return each.name == operation.name && each.id != operation.id && interface_.is_cxx &&
                    (each.form != Form::method || operation.form != Form::method ||
                     each.parameters[0].type == operation.parameters[0].type);
           });
  }

  /// Fills a variable with a text that repeats itself.
  void fill_text(const std::string& variable, std::string_view text) {
    while (!text.empty()) {
      Repetition piece = find_repetition(text).value_or(Repetition{text.size()});
      piece = piece.begin > 0 ? Repetition{0, piece.begin, 1} : piece;
      add(fmt::format("test_append({}, {}, {});", variable,
                      string_literal(text.substr(0, piece.unit)), piece.count));
      text.remove_prefix(piece.unit * piece.count);
    }
  }

  std::string text_operand(const Value& parameter, const Argument& argument,
                           std::string& variable) {
    std::string_view text = argument.bytes;
    const size_t room =
        parameter.kind == Kind::string ? text.size() + 1 : room_of(parameter, argument);
    const bool is_constant = parameter.is_const || parameter.kind == Kind::string;
    const bool repeats = text.find('\0') == std::string::npos && parameter.count == 0 &&
                         find_repetition(text).has_value();
    if (argument.is_unterminated) {
      variable = names_.fresh(parameter.name, "buffer");
      add(fmt::format("char {}[{}];", variable, room));
      add(fmt::format("memcpy({}, {}, {});", variable, string_literal(text), room));
      return variable;
    }
    if (is_constant && !repeats) {
      return string_literal(text);
    }
    variable = names_.fresh(parameter.name, "buffer");
    text = text.substr(0, text.find_last_not_of('\0') + 1);
    add(fmt::format("char {}[{}] = {};", variable, std::max(room, text.size() + 1),
                    string_literal(repeats ? "" : text)));
    fill_text(variable, repeats ? text : "");
    return variable;
  }

  std::string array_operand(const Value& parameter, const Argument& argument,
                            std::string& variable) {
    if (parameter.is_text) {
      const std::string text = text_operand(parameter, argument, variable);
      return base::is_one_of(parameter.type, "char void")
                 ? text
                 : fmt::format("({}){}", variable_type(parameter), text);
    }
    variable = names_.fresh(parameter.name, "values");
    const std::vector<std::string> elements =
        element_literals(argument.bytes, parameter, interface_);
    add(fmt::format("{}{} {}[] = {{{}}};", parameter.is_const ? "const " : "", parameter.type,
                    variable, base::join(elements, ", ")));
    return variable + (parameter.passing == Passing::pointer ? "" : "[0]");
  }

  /// Sets `variable` if the argument is one.
  Operand operand(size_t call, size_t index, std::string& variable) {
    const Operation& operation = operation_at(call);
    const Value& parameter = operation.parameters[index];
    const Argument& argument = sequence_[call].arguments[index];
    if (!is_input(parameter)) {
      const bool is_product = product_of(operation) == &parameter;
      variable = is_product ? variables_[call].text : names_.fresh(parameter.name, "output");
      if (!is_product || sequence_[call].laps == 0) {
        add(declare(variable_type(parameter), variable) + " = NULL;");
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
      return {array_operand(parameter, argument, variable)};
    case Kind::string: {
      const bool has_zero = argument.bytes.find('\0') != std::string::npos;
      return {fmt::format("{}({}{})", parameter.type, text_operand(parameter, argument, variable),
                          has_zero ? fmt::format(", {}", argument.bytes.size()) : "")};
    }
    case Kind::token:
      return {fmt::format("test_items[{}]", argument.number)};
    case Kind::callback: {
      const std::string name = names_.fresh(parameter.name, "callback");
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
    if (sequence_[call].laps != 0) {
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
    const auto type = std::ranges::find(notes, NoteKind::exception, &Note::kind);
    if (type == notes.end()) {
      add(fmt::format("try {{ {}; }} catch (...) {{}}", made));
      return;
    }
    const bool has_message = type + 1 != notes.end() && type[1].kind == NoteKind::message;
    add(fmt::format("try {{\n    {};\n    assert(!\"it throws\");\n  }} catch ({} const &{}) {{",
                    made, demangled(type->bytes), has_message ? "thrown" : ""));
    if (has_message) {
      add(fmt::format("  assert({});", is_text("thrown.what()", type[1].bytes)));
    }
    add("}");
  }

  /// Of a result that is no product. Returns whether there is one.
  bool assert_result(const Value& result, const std::string& expression, const Note& note) {
    if (result.kind == Kind::string) {
      const std::string name = names_.fresh("text", "text");
      add(fmt::format("const {} {}({});", result.type, name, expression));
      add_assertion(note.bytes.size() > max_asserted_bytes ||
                            note.bytes.find('\0') != std::string::npos
                        ? fmt::format("{}.size() == {} && {}", name, note.bytes.size(),
                                      has_bytes(name + ".data()", note.bytes))
                        : fmt::format("{} == {}", name, string_literal(note.bytes)));
    } else if (result.kind == Kind::array && result.passing == Passing::pointer) {
      add_assertion(fmt::format("{} {} NULL", expression, note.number() != 0 ? "!=" : "=="));
    } else if (result.kind == Kind::boolean) {
      add_assertion((note.number() != 0 ? "" : "!") + expression);
    } else if (result.is_number() || result.kind == Kind::array) {
      const std::string number = number_literal(note.number(), result, interface_);
      add_assertion(number.ends_with("NAN") ? fmt::format("isnan({})", expression)
                                            : fmt::format("{} == {}", expression, number));
    } else {
      return false;
    }
    return true;
  }

  void assert_output(const Value& parameter, const std::string& variable, std::string_view bytes) {
    if (parameter.is_text) {
      const bool is_string = bytes.find('\0') == std::string::npos && parameter.length < 0;
      if (is_string && parameter.count == 0) {
        add_assertion(is_text(variable, bytes));
      } else if (!bytes.empty()) {
        add_assertion(has_bytes(variable, bytes));
      }
      return;
    }
    for (size_t i = 0; const std::string& each : element_literals(bytes, parameter, interface_)) {
      const std::string element = fmt::format("{}[{}]", variable, i++);
      add_assertion(each.ends_with("NAN") ? "isnan(" + element + ")" : element + " == " + each);
    }
  }

  void assert_identity(size_t call, const Note& note) {
    const auto address_of = [&](size_t index) {
      return fmt::format("(const void *){}{}", variables_[index].is_pointer ? "" : "&",
                         variables_[index].text);
    };
    const std::string& name = variables_[call].text;
    if (note.kind == NoteKind::null) {
      add_assertion(name + " == NULL");
    } else if (note.number() != abi::no_call) {
      add_assertion(fmt::format("{} == {}", name, address_of(note.number())));
    } else if (plan_.expectation.distinct_from != no_call) {
      add_assertion(fmt::format("{} != {}", name, address_of(plan_.expectation.distinct_from)));
    } else {
      add_assertion(name + " != NULL");
    }
  }

  /// The notes are in the order in which stubs.cc and the interpreter make them.
  void write_asserted(size_t call, const std::string& expression,
                      const std::vector<std::string>& arguments, std::span<const Note> notes) {
    const Operation& operation = operation_at(call);
    const Value& result = operation.result;
    const auto take = [&] { return std::exchange(notes, notes.subspan(1)).front(); };
    const auto assert_text = [&](const std::string& variable, const Value& value) {
      const Note note = take();
      add_assertion(note.kind == NoteKind::null
                        ? variable + " == NULL"
                        : variable + " && " +
                              (value.length >= 0
                                   ? has_bytes(variable, note.bytes)
                                   : is_text(as_characters(variable, value), note.bytes)));
    };
    if (product_of(operation) != &result && !notes.empty() && is_input(result) &&
        assert_result(result, expression, notes.front())) {
      take();
    } else {
      add(statement_of(call, expression));
    }
    if (result.is_text && is_input(result)) {
      assert_text(variables_[call].text, result);
    } else if (result.kind == Kind::token && notes.front().kind == NoteKind::number) {
      add_assertion(
          fmt::format("{0} && *(const int *){0} == {1}", variables_[call].text, take().number()));
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (const Value& each = operation.parameters[i]; each.is_text && !is_input(each)) {
        assert_text(arguments[i], each);
      }
    }
    if (!callbacks_.empty() && helpers_for(callbacks_).find("test_log") != std::string::npos) {
      const bool was_told = !notes.empty() && notes.front().kind == NoteKind::callbacks;
      add_assertion(is_text("test_log", was_told ? take().bytes : ""));
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (is_output_array(operation.parameters[i], sequence_[call].arguments[i])) {
        assert_output(operation.parameters[i], arguments[i], take().bytes);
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
    const bool is_asserted = call == plan_.expectation.call && sequence_[call].laps == 0;
    const std::vector<Note> notes =
        is_asserted ? notes_of(plan_.outcome.calls[call]) : std::vector<Note>();
    if (is_asserted && call > 0 && helpers_for(callbacks_).find("test_log") != std::string::npos) {
      add("test_log[test_log_size = 0] = 0;");
    }
    const uint32_t failing = sequence_[call].failing_allocation;
    if (failing != 0) {
      add(fmt::format("test_failing_allocation = {};", failing));
    }
    if (plan_.outcome.calls[call].status == Status::threw) {
      write_throwing(call, expression, notes);
    } else if (is_asserted) {
      write_asserted(call, expression, arguments, notes);
    } else {
      add(statement_of(call, expression));
    }
    if (failing != 0) {
      add("test_failing_allocation = 0;");
    }
  }

  void declare_cursor(const Argument& argument) {
    const Operand& start = variables_[argument.object];
    const Operand cursor{names_.fresh("last", "last"), variables_[argument.carried].is_pointer};
    add(fmt::format(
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
        add(declare(variable_type(*product_of(operation_at(i))), variable.text) +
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
    add(fmt::format("for (int lap = 0; lap < {}; lap++) {{", sequence_[first].laps));
    indent_ += "  ";
    for (size_t i = first; i < end; ++i) {
      write_call(i);
    }
    for (const auto& [calls, cursor] : cursors_) {
      add(fmt::format("{} = {};", cursor.text, variables_[calls.second].text));
    }
    indent_.resize(indent_.size() - 2);
    add("}");
  }

  const TestPlan& plan_;
  const Sequence& sequence_;
  const Interface& interface_;
  const Usage& usage_;
  Names names_;
  std::vector<Operand> variables_; ///< for each call's product; without text if it needs none
  /// In a loop, the variables that begin as one product and go on as another.
  std::map<std::pair<CallIndex, CallIndex>, Operand> cursors_;
  std::string callbacks_;
  std::string body_;
  std::string indent_ = "  ";
};

} // namespace

std::string test_source(const TestPlan& plan, const Interface& interface, const Usage& usage) {
  return TestWriter(plan, interface, usage).write();
}

std::string describe_note(const Note& note, const Operation& operation,
                          const Interface& interface) {
  constexpr size_t longest = 60;
  switch (note.kind) {
  case NoteKind::number:
  case NoteKind::real:
    return number_literal(note.number(), operation.result, interface);
  case NoteKind::exception:
    return "the exception " + demangled(note.bytes);
  case NoteKind::null:
    return "NULL";
  case NoteKind::object:
    return note.number() == abi::no_call ? "an object"
                                         : fmt::format("the object of call {}", note.number() + 1);
  default:
    return base::quote(note.bytes.substr(0, longest)) + (note.bytes.size() > longest ? "..." : "");
  }
}

} // namespace tacit::api

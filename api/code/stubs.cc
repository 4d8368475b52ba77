// The compiler handles all that depends on types: overloads, conversions, default arguments and
// templates. Each stub has its own name and #line, so that an error tells which stub to leave out.
#include "api/code/stubs.h"

#include "api/code/expressions.h"
#include "api/code/support_code.h"
#include "base/text.h"

#include <fmt/core.h>

#include <charconv>

namespace tacit::api {
namespace {

constexpr std::string_view stub_prefix = "tacit_stub_";

constexpr std::string_view stub_prelude = R"(
#ifdef __cplusplus
#include <cxxabi.h>
#include <exception>
#include <new>
#include <typeinfo>
extern "C" {
#endif
typedef struct { long long number; double real; void *pointer; } tacit_argument;
typedef void *(*tacit_stub)(const tacit_argument *);
void *tacit_storage(size_t, size_t);
void tacit_note_number(long long);
void tacit_note_real(double);
void tacit_note_text(const char *, size_t);
void tacit_note_string(const char *);
void tacit_note_callbacks(const char *);
void tacit_note_exception(const char *, const char *);
extern const tacit_stub tacit_stubs[];

void *tacit_call(tacit_stub stub, const tacit_argument *arguments) {
  void *product = NULL;
  test_log[test_log_size = 0] = 0;
#ifdef __cpp_exceptions
  try {
    product = stub(arguments);
  } catch (const std::exception &error) {
    tacit_note_exception(typeid(error).name(), error.what());
  } catch (...) {
    tacit_note_exception(abi::__cxa_current_exception_type()->name(), NULL);
  }
#else
  product = stub(arguments);
#endif
  if (test_log_size > 0) tacit_note_callbacks(test_log);
  return product;
}
#ifdef __cplusplus
}
#endif

static void tacit_note_item(const void *item, int is_const) {
  if ((size_t)item - (size_t)test_items < sizeof test_items || (item && is_const))
    tacit_note_number(*(const int *)item);
}
)";

std::string exact_literal(int64_t number) {
  return fmt::format("(long long){}ULL", static_cast<uint64_t>(number));
}

class StubWriter {
public:
  StubWriter(const Interface& interface, size_t index)
      : interface_(interface), operation_(interface.operations[index]),
        name_(fmt::format("{}{}", stub_prefix, index + 1)) {}

  std::string write() {
    if (operation_.form == Form::declaration) {
      before_ = derived_class_source(operation_.callee, interface_);
    }
    std::vector<Operand> operands;
    operands.reserve(operation_.parameters.size());
    for (size_t i = 0; i < operation_.parameters.size(); ++i) {
      operands.push_back(operand(i));
    }
    const std::string statements = make_call(call_expression(operation_, operands));
    return fmt::format("{}static void *{}(const tacit_argument *a) {{\n  void *product = NULL;\n{}"
                       "  {{ {} }}\n{}  return product;\n}}\n",
                       before_, name_, locals_, statements, after_);
  }

private:
  /// A sequence holds an enumerator by its value in the base, so this maps that to its value in
  /// this version.
  std::string translate(const Value& value, const std::string& number, bool is_result) {
    std::string cases;
    for (const auto& [name, old] : interface_.type_of(value).enumerators) {
      std::array sides{exact_literal(old), "(long long)" + name};
      cases += fmt::format("  if (n == {}) return {};\n", sides[is_result ? 1 : 0],
                           sides[is_result ? 0 : 1]);
    }
    const std::string function = fmt::format("{}_translate{}", name_, ++translations_);
    before_ +=
        fmt::format("static long long {}(long long n) {{\n{}  return n;\n}}\n", function, cases);
    return fmt::format("{}({})", function, number);
  }

  Operand callback(const Value& parameter, size_t index) {
    const trace::ApiType& type = interface_.type_of(parameter);
    if (!can_write_callback(type)) {
      return {fmt::format("({})0", parameter.type)};
    }
    const std::string prefix = fmt::format("{}_callback{}_", name_, index);
    before_ += callback_source(parameter, type, prefix + "0", 0) +
               callback_source(parameter, type, prefix + "1", 1);
    return {fmt::format("(a[{0}].number < 0 ? ({2})0 : a[{0}].number ? {1}1 : {1}0)", index, prefix,
                        parameter.type)};
  }

  Operand output(const Value& parameter, size_t index) {
    const std::string type = variable_type(parameter);
    locals_ += fmt::format("  {}out{} = NULL;\n", type, index);
    if (parameter.is_text) {
      after_ += fmt::format("  tacit_note_string((const char *)out{});\n", index);
    }
    if (product_of(operation_) == &parameter) {
      after_ += fmt::format("  product = (void *)out{};\n", index);
    }
    return {fmt::format("(a[{0}].number < 0 ? ({1}*)0 : &out{0})", index, type)};
  }

  Operand operand(size_t index) {
    const Value& parameter = operation_.parameters[index];
    const std::string given = fmt::format("a[{}]", index);
    const std::string pointer = fmt::format(
        "(({}{} *){}.pointer)", parameter.is_const ? "const " : "", parameter.type, given);
    if (!is_input(parameter)) {
      return output(parameter, index);
    }
    switch (parameter.kind) {
    case Kind::real:
      return {fmt::format("({}){}.real", parameter.type, given)};
    case Kind::enumeration:
      return {
          fmt::format("({}){}", parameter.type, translate(parameter, given + ".number", false))};
    case Kind::array:
      return {(parameter.passing == Passing::pointer ? "" : "*") + pointer};
    case Kind::string:
      return {
          fmt::format("{0}((const char *){1}.pointer, (size_t){1}.number)", parameter.type, given)};
    case Kind::token:
      return {fmt::format("({0}.pointer || {0}.number < 0 ? {1} : (void *)test_items[{0}.number])",
                          given, pointer)};
    case Kind::object:
      return {pointer, true};
    case Kind::callback:
      return callback(parameter, index);
    default:
      return {fmt::format("({}){}.number", parameter.type, given)};
    }
  }

  std::string make_object(const std::string& expression) const {
    const std::string& type = operation_.result.type;
    const std::string storage = fmt::format("tacit_storage(sizeof({0}), __alignof__({0}))", type);
    if (interface_.is_cxx) {
      return fmt::format("product = new ({}) {}({});", storage, type, expression);
    }
    return operation_.form == Form::declaration
               ? fmt::format("product = memset({}, 0, sizeof({}));", storage, type)
               : fmt::format("{} r = {}; product = memcpy({}, &r, sizeof r);", type, expression,
                             storage);
  }

  std::string make_call(const std::string& expression) {
    const Value& result = operation_.result;
    if (result.length >= 0 && std::cmp_less(result.length, operation_.parameters.size())) {
      return fmt::format(
          "product = (void *)({0}); if (product) tacit_note_text((const char *)product, "
          "a[{1}].pointer ? *({2} *)a[{1}].pointer : 0); else tacit_note_string(NULL);",
          expression, result.length, operation_.parameters[result.length].type);
    }
    if (product_of(operation_) == &result) {
      return !is_held_by_pointer(result)
                 ? make_object(expression)
                 : fmt::format("product = (void *)({}); {}", expression,
                               result.is_text ? "tacit_note_string((const char *)product);"
                               : result.kind != Kind::token ? ""
                               : result.is_const            ? "tacit_note_item(product, 1);"
                                                            : "tacit_note_item(product, 0);");
    }
    const bool is_array = result.kind == Kind::array && is_input(result);
    const bool is_element = is_array && result.passing != Passing::pointer;
    if (result.kind == Kind::string) {
      return fmt::format("const {} r({}); tacit_note_text(r.data(), r.size());", result.type,
                         expression);
    }
    if (result.kind == Kind::real || (is_element && result.is_real)) {
      return fmt::format("tacit_note_real({});", expression);
    }
    const std::string number =
        fmt::format("(long long)({}{})", expression, is_array && !is_element ? " != NULL" : "");
    return result.is_number() || is_array
               ? fmt::format("tacit_note_number({});", result.kind == Kind::enumeration
                                                           ? translate(result, number, true)
                                                           : number)
               : expression + ";";
  }

  const Interface& interface_;
  const Operation& operation_;
  std::string name_;
  std::string before_;
  std::string locals_;
  std::string after_;
  int translations_ = 0;
};

} // namespace

Stubs::Stubs(const Interface& interface)
    : interface_(interface), count_(static_cast<uint32_t>(interface.operations.size()) + 1) {
  for (const Operation& operation : interface.operations) {
    const Value* product = product_of(operation);
    const bool needs_destructor = interface.is_cxx && product != nullptr &&
                                  !is_held_by_pointer(*product) &&
                                  !interface.type_of(*product).is_trivial;
    destructors_.push_back(needs_destructor ? count_++ : 0);
    for (const std::string& base :
         product == nullptr ? std::vector<std::string>() : interface.type_of(*product).bases) {
      count_ += casts_.try_emplace({product->type, base}, count_).second ? 1 : 0;
    }
  }
}

uint32_t Stubs::cast(const std::string& from, const std::string& to) const {
  const auto found = from == to ? casts_.end() : casts_.find({from, to});
  return found == casts_.end() ? 0 : found->second;
}

std::string Stubs::source() const {
  std::vector<std::string> table(count_, "0");
  std::string code;
  for (size_t i = 0; i < interface_.operations.size(); ++i) {
    const Operation& operation = interface_.operations[i];
    if (!operation.obstacle.empty()) {
      continue;
    }
    const std::string name = table[i + 1] = fmt::format("{}{}", stub_prefix, i + 1);
    code += fmt::format("#line 1 \"{}\"\n{}", name, StubWriter(interface_, i).write());
    const auto add_stub = [&](uint32_t number, const std::string& statement) {
      if (number != 0 && table[number] == "0") {
        table[number] = fmt::format("{}_{}", name, number);
        code += fmt::format("static void *{}(const tacit_argument *a) {{ typedef {} T; T *object = "
                            "(T *)a->pointer; {} }}\n",
                            table[number], product_of(operation)->type, statement);
      }
    };
    add_stub(destructors_[i], "object->~T(); return NULL;");
    if (const Value* product = product_of(operation)) {
      for (const std::string& base : interface_.type_of(*product).bases) {
        add_stub(cast(product->type, base), fmt::format("return static_cast<{} *>(object);", base));
      }
    }
  }
  code = fmt::format("{}{}#line 1 \"table\"\nconst tacit_stub tacit_stubs[] = {{{}}};\n",
                     stub_prelude, code, base::join(table, ",\n"));
  code = support_code_for(code) + code;
  std::string includes = standard_includes_for(code, interface_.is_cxx);
  for (const auto& [path, header] : interface_.includes) {
    includes += include_directives(header, /*with_earlier=*/true);
  }
  return includes + code;
}

std::set<size_t> Stubs::blamed_by(std::string_view errors) {
  std::set<size_t> operations;
  for (size_t at = 0; (at = errors.find(stub_prefix, at)) != std::string_view::npos;) {
    at += stub_prefix.size();
    size_t number = 0;
    std::from_chars(errors.data() + at, errors.data() + errors.size(), number);
    if (number > 0) {
      operations.insert(number - 1);
    }
  }
  return operations;
}

} // namespace tacit::api

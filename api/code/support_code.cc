#include "api/code/support_code.h"

#include "api/code/expressions.h"
#include "api/model/standard.h"
#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace tacit::api {
namespace {

struct SupportItem {
  std::string_view name;
  std::string_view source;
};

/// Each item may use those before it.
constexpr std::array support_items{
    SupportItem{"test_items", R"(/* The caller's own data. Each item begins with its number. */
static int test_items[8][16] = {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}};
)"},
    SupportItem{"test_log",
                "/* What the callbacks have been told. */\nstatic char test_log[1 << 16];\n"
                "static size_t test_log_size;\n"},
    SupportItem{"test_note", R"(static void test_note(const char *format, ...) {
  va_list values;
  va_start(values, format);
  vsnprintf(test_log + test_log_size, sizeof test_log - test_log_size, format, values);
  va_end(values);
  test_log_size += strlen(test_log + test_log_size);
}
)"},
    SupportItem{"test_append",
                R"(static void test_append(char *text, const char *piece, int count) {
  for (text += strlen(text); count > 0; count--, text += strlen(piece))
    strcpy(text, piece);
}
)"},
    SupportItem{"test_checksum", R"(static unsigned test_checksum(const void *bytes, size_t size) {
  unsigned sum = 0;
  size_t i;
  for (i = 0; i < size; i++)
    sum = 31 * sum + ((const unsigned char *)bytes)[i];
  return sum;
}
)"},
    SupportItem{"test_text", R"(/* Bytes and their number. A null pointer has no bytes. */
typedef struct { char *bytes; size_t size; } test_text;
)"},
    SupportItem{"test_copy", R"(static test_text test_copy(const void *bytes, size_t size) {
  test_text text = {NULL, 0};
  if (bytes) {
    text.size = size == (size_t)-1 ? strlen((const char *)bytes) : size;
    text.bytes = (char *)memcpy(calloc(text.size + 1, 1), bytes, text.size);
  }
  return text;
}
)"},
    SupportItem{"test_join", R"(static test_text test_join(test_text a, test_text b) {
  test_text text = {(char *)calloc(a.size + b.size + 1, 1), a.size + b.size};
  memcpy(text.bytes, a.bytes, a.size);
  memcpy(text.bytes + a.size, b.bytes, b.size);
  return text;
}
)"},
    SupportItem{"test_same", R"(static int test_same(test_text a, test_text b) {
  if (!a.bytes || !b.bytes) return a.bytes == b.bytes;
  return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}
)"},
    SupportItem{"test_failing_allocation",
                R"(/* Counts down to an allocation that fails. This needs glibc. */
static volatile int test_failing_allocation;

static int test_may_allocate(void) {
  int left = test_failing_allocation;
  test_failing_allocation = left > 0 ? left - 1 : 0;
  errno = left == 1 ? ENOMEM : errno;
  return left != 1;
}

#ifdef __cplusplus
extern "C" {
#endif
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *malloc(size_t size) { return test_may_allocate() ? __libc_malloc(size) : NULL; }
void *calloc(size_t count, size_t size) {
  return test_may_allocate() ? __libc_calloc(count, size) : NULL;
}
void *realloc(void *block, size_t size) {
  return (block && !size) || test_may_allocate() ? __libc_realloc(block, size) : NULL;
}
#ifdef __cplusplus
}
#endif
)"},
    SupportItem{file_maker, R"(static FILE *test_file_with(const char *text) {
  FILE *file = tmpfile();
  fputs(text, file);
  rewind(file);
  return file;
}
)"},
    SupportItem{file_reader, R"(static const char *test_text_of(FILE *file) {
  static char text[1 << 16];
  rewind(file);
  text[fread(text, 1, sizeof text - 1, file)] = 0;
  return text;
}
)"}};

bool names(std::string_view code, std::string_view word) {
  const auto is_part_of_word = [&](size_t at) {
    return at < code.size() &&
           (std::isalnum(static_cast<unsigned char>(code[at])) != 0 || code[at] == '_');
  };
  for (size_t at = code.find(word); at != std::string_view::npos; at = code.find(word, at + 1)) {
    if (!is_part_of_word(at - 1) && !is_part_of_word(at + word.size())) {
      return true;
    }
  }
  return false;
}

std::string number_of_item(size_t parameter) {
  return fmt::format("*(const int *)p{}", parameter);
}

/// Empty unless the callback looks like a comparison or a hash.
std::string comparison_or_hash_code(const Value& parameter, std::span<const Value> parameters,
                                    const Value& result) {
  const auto is_item = [&](size_t i) {
    return i < parameters.size() && parameters[i].kind == Kind::token && parameters[i].length < 0;
  };
  if (!result.is_number() || !is_item(0)) {
    return "";
  }
  if (is_item(1) && parameters[0].is_const == parameters[1].is_const &&
      (parameters[0].is_const || parameters.size() == 2)) {
    const bool is_equality =
        result.kind == Kind::boolean || parameter.name.find("eq") != std::string::npos;
    return number_of_item(0) + (is_equality ? " == " : " - ") + number_of_item(1);
  }
  const bool is_hash = result.kind == Kind::integer && !result.is_signed &&
                       (parameters[0].is_const || parameters.size() == 1);
  return is_hash ? number_of_item(0) : "";
}

/// A callback may get a stream of text in any pieces, so the pieces are logged joined together.
std::string logging_code(std::span<const Value> parameters, const std::string& name,
                         bool is_method) {
  std::vector<std::string> formats;
  std::string values;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Value& each = parameters[i];
    const bool is_length = std::ranges::count(parameters, i, [](const Value& other) {
                             return static_cast<size_t>(other.length);
                           }) > 0;
    if (each.is_number() && !is_length) {
      formats.emplace_back("%.17g");
      values += fmt::format(", (double)p{}", i);
    } else if (each.kind == Kind::string) {
      formats.emplace_back("%.*s");
      values += fmt::format(", (int)p{0}.size(), p{0}.data()", i);
    } else if (each.is_const && each.length >= 0) {
      formats.emplace_back("%.*s");
      values += fmt::format(", (int)p{}, (const char *)p{}", each.length, i);
    } else if (each.is_const && each.is_text && is_input(each)) {
      formats.emplace_back("%s");
      values += fmt::format(", p{0} ? (const char *)p{0} : \"\"", i);
    }
  }
  const bool is_stream = formats == std::vector<std::string>{"%.*s"};
  return formats.empty() && !is_method ? ""
         : is_stream                   ? fmt::format("  test_note(\"%.*s\"{});\n", values)
                     : fmt::format("  test_note(\"{}({}) \"{});\n", name, base::join(formats, ", "),
                                   values);
}

std::string head_of(const trace::ApiType& callback, const std::string& name) {
  std::vector<std::string> declarations;
  for (size_t i = 0; i + 1 < callback.signature.size(); ++i) {
    declarations.push_back(declare(callback.signature[i], fmt::format("p{}", i)));
  }
  return fmt::format("{}({})", declare(callback.signature.back(), name),
                     declarations.empty() ? "void" : base::join(declarations, ", "));
}

std::string returning(const trace::ApiType& callback, const std::string& value) {
  const std::string& type = callback.signature.back();
  return type == "void" ? "" : fmt::format("  return ({})({});\n", type, value);
}

} // namespace

std::string support_code_for(std::string_view code) {
  std::string text;
  for (const SupportItem& item : support_items | std::views::reverse) {
    if (names(code, item.name) || names(text, item.name)) {
      text = fmt::format("{}\n{}", item.source, text);
    }
  }
  return text;
}

std::string standard_includes_for(std::string_view code, bool is_cxx) {
  using Header = std::pair<std::string_view, std::string_view>;
  static constexpr std::array headers{Header{"assert.h", "assert"},
                                      Header{"errno.h", "errno"},
                                      Header{"malloc.h", "mallinfo2"},
                                      Header{"math.h", "INFINITY NAN isnan"},
                                      Header{"stdarg.h", "va_list"},
                                      Header{"stdio.h", "FILE vsnprintf"},
                                      Header{"stdlib.h", "free NULL size_t"},
                                      Header{"string.h", "memcmp memcpy memset strcmp strlen"},
                                      Header{"unistd.h", "alarm"},
                                      Header{"sstream", "std::istringstream std::ostringstream"},
                                      Header{"stdexcept", "catch"},
                                      Header{"string", "std::string"},
                                      Header{"utility", "std::move"}};
  std::string text;
  for (const auto& [header, words] : headers) {
    if ((is_cxx || header.ends_with(".h")) &&
        std::ranges::any_of(base::split(words, ' '), std::bind_front(names, code))) {
      text += fmt::format("#include <{}>\n", header);
    }
  }
  return text;
}

std::string include_directives(const trace::ApiHeader& header, bool with_earlier) {
  std::string text;
  for (const std::string& each : header.earlier_includes) {
    text += with_earlier ? fmt::format("#include <{}>\n", each) : "";
  }
  for (const std::string& each : header.switches) {
    text += fmt::format("#define {}\n", each);
  }
  return text + fmt::format("#include \"{}\"\n", header.spelling);
}

std::string callback_source(const Value& parameter, const trace::ApiType& type,
                            const std::string& name, int64_t result) {
  const std::span<const Value> parameters(type.parameters.begin(), type.parameters.end() - 1);
  const std::string answer = comparison_or_hash_code(parameter, parameters, type.parameters.back());
  return fmt::format("static {} {{\n{}{}}}\n", head_of(type, name),
                     answer.empty() ? logging_code(parameters, parameter.name, /*is_method=*/false)
                                    : "",
                     returning(type, answer.empty() ? std::to_string(result) : answer));
}

std::string derived_class_source(const std::string& name, const Interface& interface) {
  const trace::ApiType& type = interface.type_of({.type = name});
  std::string methods;
  for (const auto& [method, qualifiers, callback_type] : type.overrides) {
    const trace::ApiType& callback = interface.types.at(callback_type);
    const std::span<const Value> parameters(callback.parameters.begin(),
                                            callback.parameters.end() - 1);
    const bool goes_on = callback.parameters.back().kind == Kind::boolean;
    const std::string statements = logging_code(parameters, method, /*is_method=*/true) +
                                   returning(callback, goes_on ? "1" : "0");
    methods += fmt::format("  {}{} {{\n", head_of(callback, method), qualifiers);
    for (const std::string_view line : base::split(statements, '\n')) {
      methods += line.empty() ? "" : fmt::format("  {}\n", line);
    }
    methods += "  }\n";
  }
  return methods.empty()
             ? ""
             : fmt::format("struct {} : {} {{\n{}}};\n\n", name, type.bases[0], methods);
}

} // namespace tacit::api

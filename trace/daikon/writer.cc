#include "trace/daikon/writer.h"

#include "base/text.h"
#include "trace/model/in_order.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <map>

namespace tacit::trace {

using namespace base;

namespace {

std::string escape_name(std::string_view name) {
  std::string result;
  for (const char c : printable(name)) {
    result += c == ' ' ? "\\_" : c == '\\' ? "\\\\" : std::string(1, c);
  }
  return result;
}

bool is_written(const Variable& variable) {
  return !variable.original && !variable.hidden;
}

std::string name_of(const Variable& variable, const Point& point) {
  Path path = variable.path;
  if (variable.shape == Shape::text && path.ends_with(Path::Move::elements)) {
    // To Daikon a string is not an array.
    path = path.container();
    path = point.find(path) ? path.then(Path::Move::field, "text") : path;
  }
  std::string name = path.text();
  if (variable.shape == Shape::sequence) {
    name = path.has(Path::Move::elements) ? path.text_at("..") : name + "[..]";
  }
  const bool is_global = variable.origin == Origin::global && !path.root().starts_with("::");
  const bool is_member = variable.origin == Origin::member && path.root() != self_root;
  return escape_name((is_global ? "::" : is_member ? "this->" : "") + name);
}

std::string declare(const Variable& variable, const Point& point) {
  const bool is_array = variable.shape == Shape::sequence;
  const std::string_view representation =
      variable.shape == Shape::text                                     ? "string"
      : variable.kind == Kind::real                                     ? "double"
      : variable.kind == Kind::boolean                                  ? "boolean"
      : variable.kind == Kind::pointer || variable.kind == Kind::opaque ? "hashcode"
                                                                        : "int";
  const std::string_view type = variable.shape == Shape::text                ? "char*"
                                : representation == "hashcode"               ? "void*"
                                : variable.kind == Kind::character           ? "char"
                                : !variable.is_signed && variable.bits == 64 ? "unsigned\\_long"
                                                                             : representation;
  const std::string_view suffix = is_array ? "[]" : "";
  std::string text = fmt::format("  variable {}\n    var-kind {}\n", name_of(variable, point),
                                 variable.path.is(result_root) ? "return" : "variable");
  text += is_array ? "    array 1\n" : "";
  text +=
      fmt::format("    dec-type {}{}\n    rep-type {}{}\n", type, suffix, representation, suffix);
  text += variable.by_value ? "    flags is_param\n" : "";
  return text + fmt::format("    comparability {}{}\n", variable.group,
                            is_array ? fmt::format("[{}]", variable.size_group) : "");
}

std::string write_scalar(const Variable& variable, int64_t value) {
  if (variable.kind == Kind::real) {
    const auto number = std::bit_cast<double>(value);
    return std::isnan(number)   ? "NaN"
           : std::isinf(number) ? (number < 0 ? "-Infinity" : "Infinity")
                                : fmt::format("{}", number);
  }
  if (variable.kind == Kind::pointer || variable.kind == Kind::opaque) {
    return value == 0 ? "null" : fmt::format("{:#x}", value & INT64_MAX);
  }
  return variable.is_signed ? std::to_string(value) : std::to_string(static_cast<uint64_t>(value));
}

std::string write_text(std::span<const int64_t> bytes) {
  std::string text = "\"";
  for (const int64_t byte : bytes) {
    text += byte == '\n'   ? "\\n"
            : byte == '\r' ? "\\r"
            : byte == '"'  ? "\\\""
            : byte == '\\' ? "\\\\"
                           : std::string(1, static_cast<char>(byte));
  }
  return text + '"';
}

std::string write_value(const Variable& variable, const Column& column, size_t row) {
  constexpr int64_t max_placeholders = 4096;
  const bool has_only_size = column.presence[row] == Presence::unwritten &&
                             variable.shape == Shape::sequence &&
                             column.values[row] <= max_placeholders;
  if (column.presence[row] != Presence::present && !has_only_size) {
    return "nonsensical\n2\n";
  }
  if (variable.shape != Shape::sequence) {
    return (variable.is_sequence() ? write_text(column.sequence(row))
                                   : write_scalar(variable, column.values[row])) +
           "\n1\n";
  }
  std::vector<std::string> elements(has_only_size ? static_cast<size_t>(column.values[row]) : 0,
                                    "nonsensical");
  for (const int64_t element : column.sequence(row)) {
    elements.push_back(write_scalar(variable, element));
  }
  return "[" + join(elements, " ") + "]\n1\n";
}

std::string point_name(const Point& point, size_t site) {
  // As Kvasir does, a static function is named with its file.
  const std::string file = std::filesystem::path(point.file).filename();
  const std::string owner = point.file_local && function_name(point.owner) != "main"
                                ? file + "." + point.owner
                                : point.owner;
  return escape_name(daikon_point_name(point.kind, owner, point.label)) +
         (point.kind == PointKind::exit ? std::to_string(site) : "");
}

std::string declare(const Point& point, const std::string& name) {
  std::string text = fmt::format("ppt {}\n  ppt-type {}\n", name,
                                 point.kind == PointKind::entry  ? "enter"
                                 : point.kind == PointKind::exit ? "subexit"
                                                                 : "point");
  for (const Variable& variable : point.variables) {
    text += is_written(variable) ? declare(variable, point) : "";
  }
  return text + "\n";
}

class Writer {
public:
  void add(const Sample& sample) {
    const Point& point = *sample.point;
    const size_t site = point.kind == PointKind::exit
                            ? static_cast<size_t>(sample.block.columns.back().values[sample.row])
                            : 0;
    const std::string name = point_name(point, site);
    const auto [entry, is_new] = declared_.emplace(name, sample.point);
    const Point& declared = *entry->second;
    declarations_ += is_new ? declare(point, name) : "";
    std::string text = name + "\n";
    if (is_in_function(point.kind)) {
      constexpr unsigned thread_shift = 24;
      text += fmt::format("this_invocation_nonce\n{}\n",
                          (uint64_t{sample.event().thread} << thread_shift) + sample.event().call);
    }
    // Two files may each have described an inline function in their own way.
    for (size_t i = 0; i < declared.variables.size(); ++i) {
      const Variable& variable = declared.variables[i];
      const std::optional<size_t> column =
          declared.identity == point.identity ? i : point.find(variable.path);
      if (is_written(variable)) {
        text += name_of(variable, declared) + "\n";
        text += column ? write_value(point.variables[*column], sample.block.columns[*column],
                                     sample.row)
                       : "nonsensical\n2\n";
      }
    }
    samples_.append(text + "\n");
  }

  void copy_to(const Write& write) const {
    write(declarations_);
    samples_.copy_to(write);
  }

private:
  std::string declarations_ =
      "input-language C/C++\ndecl-version 2.0\nvar-comparability implicit\n\n";
  std::map<std::string, PointPtr> declared_;
  Spool samples_;
};

} // namespace

std::string daikon_point_name(PointKind kind, const std::string& owner, const std::string& label) {
  if (!is_in_function(kind)) {
    return kind == PointKind::program
               ? ":::GLOBAL"
               : owner + (kind == PointKind::object ? ":::OBJECT" : ":::POINT");
  }
  const std::string function =
      function_name(owner).find('.') == std::string_view::npos ? ".." + owner : owner;
  return function + (kind == PointKind::entry    ? ":::ENTER"
                     : kind == PointKind::exit   ? ":::EXIT"
                     : kind == PointKind::thrown ? ":::THROW"
                                                 : ":::POINT " + label);
}

MakeConsumer to_dtrace(const std::function<void(const Run&, const Dtrace&)>& finish) {
  return [finish] {
    const auto writer = std::make_shared<Writer>();
    return in_order(std::bind_front(&Writer::add, writer), [=](const Run& run) {
      finish(run, std::bind_front(&Writer::copy_to, writer));
    });
  };
}

} // namespace tacit::trace

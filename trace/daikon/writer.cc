#include "trace/daikon/writer.h"

#include "base/text.h"
#include "trace/daikon/layout.h"
#include "trace/model/in_order.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <map>

namespace tacit::trace {

using namespace base;

namespace {

constexpr std::string_view no_value = "nonsensical\n2\n";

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
    text += byte == '\n'              ? "\\n"
            : byte == '\r'            ? "\\r"
            : byte == '"'             ? "\\\""
            : byte == '\\'            ? "\\\\"
            : byte >= 0 && byte < ' ' ? fmt::format("\\{:03o}", byte)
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
    return std::string(no_value);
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

class Writer {
public:
  void add(const Sample& sample) {
    const Point& point = *sample.point;
    const size_t site = point.kind == PointKind::exit
                            ? static_cast<size_t>(sample.block.columns.back().values[sample.row])
                            : 0;
    const std::string name = point_name(point, site);
    std::string text = name + "\n";
    if (is_in_function(point.kind)) {
      // Daikon reads a nonce as a 32-bit number, and refuses an exit that has no entry.
      const std::pair key(sample.event().thread, sample.event().call);
      const auto call = point.kind == PointKind::entry
                            ? nonces_.insert_or_assign(key, calls_++ & INT32_MAX).first
                            : nonces_.find(key);
      if (call == nonces_.end()) {
        return;
      }
      text += fmt::format("this_invocation_nonce\n{}\n", call->second);
      if (point.kind == PointKind::thrown) {
        thrown_[point_name({PointKind::exit, point.owner, "", point.file, point.file_local}, 0)]
            .push_back(call->second);
      }
      if (point.kind == PointKind::exit || point.kind == PointKind::thrown) {
        nonces_.erase(call);
      }
    }
    // Two files may each have described an inline function in their own way.
    const Layout& layout = layout_of(point, name);
    for (const Slot& slot : layout.slots) {
      const std::optional<size_t> column =
          layout.identity == point.identity ? slot.column : point.find(slot.variable.path);
      text += slot.name + "\n";
      text += column
                  ? write_value(point.variables[*column], sample.block.columns[*column], sample.row)
                  : no_value;
    }
    samples_.append(text + "\n");
  }

  /// Daikon has no exceptions, and drops an entry that has no exit. An exit without values does no
  /// harm.
  void close_thrown_calls() {
    for (const auto& [function, nonces] : thrown_) {
      const auto exit = exits_.find(function);
      for (size_t i = 0; exit != exits_.end() && i < nonces.size(); ++i) {
        std::string text = fmt::format("{}\nthis_invocation_nonce\n{}\n", exit->second, nonces[i]);
        for (const Slot& slot : layouts_.at(exit->second).slots) {
          text += fmt::format("{}\n{}", slot.name, no_value);
        }
        samples_.append(text + "\n");
      }
    }
  }

  void copy_to(const Write& write) const {
    write(declarations_);
    samples_.copy_to(write);
  }

private:
  const Layout& layout_of(const Point& point, const std::string& name) {
    const auto [entry, is_new] = layouts_.try_emplace(name, point);
    Layout& layout = entry->second;
    if (is_new && !layout.type.empty()) {
      const std::string own = layout.declaration_of_type();
      const auto [type, is_first] = types_.try_emplace(layout.type, own);
      declarations_ += is_first ? own : "";
      layout.type = type->second == own ? layout.type : "";
    }
    if (is_new && point.kind == PointKind::exit) {
      exits_.try_emplace(point_name(point, 0), name);
    }
    declarations_ += is_new ? layout.declaration(name, point.kind) : "";
    return layout;
  }

  std::string declarations_ =
      "input-language C/C++\ndecl-version 2.0\nvar-comparability implicit\n\n";
  std::map<std::string, Layout> layouts_;
  std::map<std::string, std::string> types_;
  std::map<std::pair<uint32_t, uint64_t>, uint64_t> nonces_; ///< of the open calls
  uint64_t calls_ = 0;
  // These two go by the name of a function's exit with the number 0.
  std::map<std::string, std::string> exits_; ///< one that is declared
  std::map<std::string, std::vector<uint64_t>> thrown_;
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
      writer->close_thrown_calls();
      finish(run, std::bind_front(&Writer::copy_to, writer));
    });
  };
}

} // namespace tacit::trace

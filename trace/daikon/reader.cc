#include "trace/daikon/reader.h"

#include "base/error.h"
#include "base/text.h"
#include "trace/model/call_tree.h"

#include <algorithm>
#include <charconv>

namespace tacit::trace {

using namespace base;

namespace {

bool is_missing(std::string_view text) {
  return text == "nonsensical" || text == "uninit" || text == "missing";
}

/// Takes a string in double quotes off the front of `text`.
std::optional<std::string> take_string(std::string_view& text) {
  std::string value;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '"' && (i + 1 == text.size() || text[i + 1] == ' ' || text[i + 1] == ']')) {
      text.remove_prefix(i + 1);
      return value;
    }
    const bool escaped = text[i] == '\\' && i + 1 < text.size();
    const char c = escaped ? text[++i] : text[i];
    value += !escaped ? c : c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c;
  }
  return std::nullopt;
}

std::optional<int64_t> parse_scalar(std::string_view text, Kind kind) {
  if (kind == Kind::real) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(real_bits(value))
                                                     : std::nullopt;
  }
  if (text == "null" || text == "false" || text == "true") {
    return text == "true" ? 1 : 0;
  }
  const bool negative = text.starts_with('-');
  const bool is_hex = text.starts_with("0x");
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin() + (negative ? 1
                                                            : is_hex ? 2
                                                                     : 0),
                                            text.end(), value, is_hex ? 16 : 10);
  if (error != std::errc() || end != text.end()) {
    return std::nullopt;
  }
  return static_cast<int64_t>(negative ? -value : value);
}

/// A variable's latest value. Most values repeat from sample to sample, and are parsed only once.
struct Value {
  std::string text;
  Presence presence = Presence::missing;
  int64_t scalar = 0; ///< or a sequence's size
  std::vector<int64_t> elements;
  size_t longest = 0; ///< of its texts so far

  /// Returns whether the text is valid.
  bool parse(std::string_view written, const Variable& variable) {
    if (written == text) {
      return !text.empty();
    }
    text = written;
    elements.clear();
    scalar = 0;
    presence = is_missing(written) || (written == "null" && variable.is_sequence())
                   ? Presence::missing
                   : Presence::present;
    if (presence == Presence::missing) {
      return true;
    }
    if (variable.is_sequence()) {
      const bool valid = variable.shape == Shape::text ? parse_text(written)
                                                       : parse_elements(written, variable.kind);
      scalar = std::ssize(elements);
      return valid;
    }
    const std::optional<int64_t> value = parse_scalar(written, variable.kind);
    scalar = value.value_or(0);
    return value.has_value();
  }

  bool parse_text(std::string_view written) {
    // Old front ends leave the quotes out.
    const std::optional<std::string> value =
        written.starts_with('"') ? take_string(written) : std::string(written);
    for (const char c : value.value_or("")) {
      elements.push_back(static_cast<unsigned char>(c));
    }
    return value.has_value();
  }

  bool parse_elements(std::string_view written, Kind kind) {
    if (!written.starts_with('[') || !written.ends_with(']')) {
      return false;
    }
    written = written.substr(1, written.size() - 2);
    while (!(written = trim(written)).empty()) {
      std::optional<int64_t> element = 0;
      if (kind == Kind::opaque && written[0] == '"') {
        const std::optional<std::string> value = take_string(written);
        element =
            value ? std::optional(static_cast<int64_t>(hash_text(*value) | 1U)) : std::nullopt;
      } else {
        const std::string_view word = written.substr(0, written.find(' '));
        written.remove_prefix(word.size());
        presence = is_missing(word) ? Presence::unwritten : presence;
        element = is_missing(word) ? 0 : parse_scalar(word, kind);
      }
      if (!element) {
        return false;
      }
      elements.push_back(*element);
    }
    return true;
  }

  void add_to(Column& column, const Variable& variable) const {
    if (!variable.is_sequence()) {
      column.add_scalar(presence == Presence::present ? std::optional(scalar) : std::nullopt);
      return;
    }
    column.begin_sequence(presence, scalar);
    if (presence == Presence::present) {
      column.elements.insert(column.elements.end(), elements.begin(), elements.end());
    }
  }
};

class TraceReader {
public:
  TraceReader(const std::filesystem::path& path, DaikonDeclarations& outer, RunConsumer& consumer)
      : lines_(path), declarations_(&outer), consumer_(consumer) {}

  void read(Run& run) {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (const auto known = streams_.find(*line); known != streams_.end()) {
        read_sample(known->second);
      } else if (!declarations_.read(*line, lines_)) {
        read_sample(open_stream(*line));
      }
    }
    deliver_all();
    if (!calls_.empty()) {
      run.unreturned = fmt::format("{}: the trace ends inside {}", lines_.place(),
                                   calls_.back().declared->point->owner);
    }
  }

private:
  struct Stream {
    const DaikonPoint* declared;
    Block block;
    std::vector<Value> values;
  };

  struct Call {
    const DaikonPoint* declared;
    std::string nonce;
    Block values;
    Event event;
    std::optional<int64_t> object;

    [[nodiscard]] size_t bytes() const {
      constexpr size_t column_bytes = 2 * sizeof(Column);
      size_t total = 2 * sizeof(Call) + nonce.size();
      for (const Column& column : values.columns) {
        total += column_bytes + column.elements.size() * sizeof(int64_t);
      }
      return total;
    }
  };

  Stream& open_stream(std::string_view line) {
    const DaikonPoint* declared = declarations_.find(trim(line));
    if (declared == nullptr) {
      throw Error("{}: the point {} is not declared; give its .decls file too", lines_.place(),
                  quote(line.substr(0, 80)));
    }
    lines_.hold(line.size() + declared->point->sites.size() * sizeof(ReturnSite) +
                declared->point->variables.size() *
                    (sizeof(Variable) + sizeof(Column) + sizeof(Value)));
    return streams_[std::string(line)] = {
               declared,
               {.columns = std::vector<Column>(declared->point->variables.size())},
               std::vector<Value>(declared->variables.size())};
  }

  std::string_view next_line(const DaikonVariable& variable) {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) {
      throw Error("{}: the trace is truncated: it ends in a sample, at {}", lines_.place(),
                  variable.written);
    }
    return trim(*line);
  }

  bool parse(std::string_view text, const DaikonVariable& variable, Value& value) {
    // A byte may become an element, which is kept here, in the block, and by the consumer.
    constexpr size_t byte_cost = 4 * sizeof(int64_t);
    if (text.size() > value.longest) {
      lines_.hold(text.size() - std::exchange(value.longest, text.size()), byte_cost);
    }
    return value.parse(text, variable.variable);
  }

  void read_value(const DaikonVariable& variable, std::string_view name, Value& value) {
    if (name != variable.written && unescape_name(name) != unescape_name(variable.written)) {
      throw Error("{}: expected the variable {}, but found {}", lines_.place(),
                  quote(variable.written), quote(name.substr(0, 80)));
    }
    if (!parse(next_line(variable), variable, value)) {
      throw Error("{}: {} is not a value of the type of {}", lines_.place(),
                  quote(value.text.substr(0, 80)), variable.written);
    }
    if (const std::string_view flag = next_line(variable);
        flag != "1" && flag != "0" && flag != "2") {
      throw Error("{}: expected 0, 1 or 2 after the value of {}", lines_.place(), variable.written);
    }
  }

  /// Returns the sample's nonce.
  std::string read_values(Stream& stream) {
    std::optional<std::string_view> line = lines_.next();
    std::string nonce;
    if (line && trim(*line) == "this_invocation_nonce") {
      nonce = trim(lines_.next().value_or(""));
      line = lines_.next();
    }
    for (size_t i = 0; i < stream.values.size(); ++i) {
      const DaikonVariable& variable = stream.declared->variables[i];
      if (!variable.constant) {
        read_value(variable, line ? trim(*line) : next_line(variable), stream.values[i]);
        line = lines_.next();
      } else if (!parse(*variable.constant, variable, stream.values[i])) {
        throw Error("{}: the declared constant of {} is not of its type", lines_.place(),
                    variable.written);
      }
    }
    if (line && !trim(*line).empty()) {
      throw Error("{}: expected a blank line after the sample, but found {}", lines_.place(),
                  quote(line->substr(0, 80)));
    }
    return nonce;
  }

  static void add_values(const Stream& stream, Block& block) {
    for (size_t i = 0; i < stream.values.size(); ++i) {
      if (const std::optional<size_t> column = stream.declared->columns[i]) {
        stream.values[i].add_to(block.columns[*column], stream.declared->variables[i].variable);
      }
    }
  }

  Event enter(const Stream& stream, std::string nonce) {
    const Point& point = *stream.declared->point;
    Call call{stream.declared,
              std::move(nonce),
              {.columns = std::vector<Column>(point.variables.size())},
              {.call = ++call_count_,
               .frame = tree_.enter(&point, calls_.empty() ? nullptr : calls_.back().event.frame)}};
    add_values(stream, call.values);
    if (const std::optional<size_t> self = point.find(Path::named(std::string(self_root)))) {
      call.object = call.values.columns[*self].values[0];
    }
    constexpr ptrdiff_t horizon = 16;
    const bool is_nested =
        call.object &&
        std::any_of(calls_.end() - std::min(std::ssize(calls_), horizon), calls_.end(),
                    [&](const Call& outer) { return outer.object == call.object; });
    call.event.objects = is_nested ? 0 : 1;
    lines_.hold(call.bytes());
    return calls_.emplace_back(std::move(call)).event;
  }

  /// Adds the values on entry, which are missing if the trace does not have the entry.
  Event leave(Stream& stream, const std::string& nonce) {
    const DaikonPoint& declared = *stream.declared;
    const auto call = std::find_if(calls_.rbegin(), calls_.rend(), [&](const Call& each) {
      return each.declared == declared.entry && each.nonce == nonce;
    });
    const size_t count = declared.entry == nullptr ? 0 : declared.entry->point->variables.size();
    const size_t first =
        stream.block.columns.size() - count - (declared.point->kind == PointKind::exit ? 1 : 0);
    for (size_t i = 0; i < count; ++i) {
      if (call != calls_.rend()) {
        stream.block.columns[first + i].add_row(call->values.columns[i], 0);
      } else {
        Value().add_to(stream.block.columns[first + i], declared.point->variables[first + i]);
      }
    }
    if (declared.point->kind == PointKind::exit) {
      stream.block.columns.back().add_scalar(static_cast<int64_t>(declared.site));
    }
    if (call == calls_.rend()) {
      return {};
    }
    const Event event = call->event;
    lines_.release(call->bytes());
    calls_.erase(std::prev(call.base()));
    return event;
  }

  void read_sample(Stream& stream) {
    std::string nonce = read_values(stream);
    add_values(stream, stream.block);
    const PointKind kind = stream.declared->point->kind;
    Event event = kind == PointKind::entry ? enter(stream, std::move(nonce))
                  : is_in_function(kind)   ? leave(stream, nonce)
                                           : Event{};
    event.order = order_++;
    event.site = static_cast<uint16_t>(stream.declared->site);
    stream.block.events.push_back(event);
    if (stream.block.is_full() && consumer_.delivery() == Delivery::in_order) {
      deliver_all();
    } else if (stream.block.is_full()) {
      deliver(stream.declared->point, stream.block, consumer_);
    }
  }

  void deliver_all() {
    for (auto& [name, stream] : streams_) {
      deliver(stream.declared->point, stream.block, consumer_);
    }
    consumer_.caught_up({});
  }

  LineReader lines_;
  DaikonDeclarations declarations_;
  RunConsumer& consumer_;
  std::map<std::string, Stream, std::less<>> streams_;
  std::vector<Call> calls_;
  CallTree tree_;
  uint64_t call_count_ = 0;
  uint64_t order_ = 0;
};

} // namespace

void read_daikon_declarations(const std::filesystem::path& path, DaikonDeclarations& declarations) {
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    if (!declarations.read(*line, lines)) {
      throw Error("{}: expected a declaration, but found {}", lines.place(),
                  quote(line->substr(0, 80)));
    }
  }
}

void read_daikon_trace(const std::filesystem::path& path, DaikonDeclarations& declarations, Run run,
                       RunConsumer& consumer) {
  TraceReader reader(path, declarations, consumer);
  reader.read(run);
  consumer.finish(run);
}

} // namespace tacit::trace

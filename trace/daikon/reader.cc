#include "trace/daikon/reader.h"

#include "base/error.h"
#include "base/text.h"
#include "trace/daikon/value.h"
#include "trace/model/call_tree.h"

#include <algorithm>

namespace tacit::trace {

using namespace base;

namespace {

class TraceReader {
public:
  TraceReader(const std::filesystem::path& path, SharedDeclarations& shared, Run file,
              MakeConsumer make_consumer)
      : lines_(path), shared_(shared), file_(std::move(file)),
        make_consumer_(std::move(make_consumer)) {}

  void read() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (const auto known = streams_.find(*line); known != streams_.end()) {
        read_sample(known->second);
        continue;
      }
      has_new_header_ = has_new_header_ || line->starts_with("decl-version") ||
                        line->starts_with("VarComparability");
      if (!declarations_.read(*line, lines_)) {
        read_sample(open_stream(*line));
      }
    }
    finish_run(runs_ > 0);
  }

private:
  struct Stream {
    const DaikonPoint* declared;
    Block block;
    std::vector<DaikonValue> values;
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
    declared = declared != nullptr ? declared : shared_.find(trim(line));
    if (declared == nullptr) {
      throw Error("{}: the point {} is not declared; give its .decls file too", lines_.place(),
                  quote(line.substr(0, 80)));
    }
    lines_.hold(line.size() + declared->point->sites.size() * sizeof(ReturnSite) +
                declared->point->variables.size() *
                    (sizeof(Variable) + sizeof(Column) + sizeof(DaikonValue)));
    return streams_[std::string(line)] = {
               declared,
               {.columns = std::vector<Column>(declared->point->variables.size())},
               std::vector<DaikonValue>(declared->variables.size())};
  }

  std::string_view next_line(const DaikonVariable& variable) {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) {
      throw Error("{}: the trace is truncated: it ends in a sample, at {}", lines_.place(),
                  variable.written);
    }
    return trim(*line);
  }

  bool parse(std::string_view text, const DaikonVariable& variable, DaikonValue& value) {
    // A byte may become an element, which is kept here, in the block, and by the consumer.
    constexpr size_t byte_cost = 4 * sizeof(int64_t);
    if (text.size() > value.longest) {
      lines_.hold(text.size() - std::exchange(value.longest, text.size()), byte_cost);
    }
    return value.parse(text, variable.variable);
  }

  void read_value(const DaikonVariable& variable, std::string_view name, DaikonValue& value) {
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
        DaikonValue().add_to(stream.block.columns[first + i], declared.point->variables[first + i]);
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

  void finish_run(bool is_one_of_several) {
    deliver_all();
    Run run = file_;
    run.position.second = runs_++;
    run.name += is_one_of_several ? fmt::format(":{}", runs_) : "";
    if (!calls_.empty()) {
      run.unreturned = fmt::format("{}: the trace ends inside {}", lines_.place(),
                                   calls_.back().declared->point->owner);
    }
    consumer_->finish(run);
    for (; !calls_.empty(); calls_.pop_back()) {
      lines_.release(calls_.back().bytes());
    }
    order_ = call_count_ = 0;
  }

  /// An execution that was appended begins with a header, or counts its calls from the start again.
  void note_execution(const Stream& stream, const std::string& nonce) {
    const bool is_as_first = &stream == first_ && nonce == first_nonce_;
    if (order_ > 0 && (has_new_header_ || (is_as_first && has_other_nonce_ &&
                                           stream.declared->point->kind == PointKind::entry))) {
      finish_run(/*is_one_of_several=*/true);
      consumer_ = make_consumer_();
    }
    if (order_ == 0) {
      first_ = &stream;
      first_nonce_ = nonce;
    }
    has_other_nonce_ =
        order_ > 0 && (has_other_nonce_ || (!nonce.empty() && nonce != first_nonce_));
    has_new_header_ = false;
  }

  void read_sample(Stream& stream) {
    std::string nonce = read_values(stream);
    const PointKind kind = stream.declared->point->kind;
    // This is how an export closes a call that threw.
    if (kind == PointKind::exit && !stream.values.empty() &&
        std::ranges::all_of(
            stream.values,
            [](const DaikonValue& each) { return each.presence == Presence::missing; }) &&
        std::ranges::count(calls_, nonce, &Call::nonce) == 0) {
      return;
    }
    note_execution(stream, nonce);
    add_values(stream, stream.block);
    Event event = kind == PointKind::entry ? enter(stream, std::move(nonce))
                  : is_in_function(kind)   ? leave(stream, nonce)
                                           : Event{};
    event.order = order_++;
    event.site = static_cast<uint16_t>(stream.declared->site);
    stream.block.events.push_back(event);
    if (stream.block.is_full() && consumer_->delivery() == Delivery::in_order) {
      deliver_all();
    } else if (stream.block.is_full()) {
      deliver(stream.declared->point, stream.block, *consumer_);
    }
  }

  void deliver_all() {
    for (auto& [name, stream] : streams_) {
      deliver(stream.declared->point, stream.block, *consumer_);
    }
    consumer_->caught_up({});
  }

  LineReader lines_;
  DaikonDeclarations declarations_;
  SharedDeclarations& shared_;
  Run file_;
  MakeConsumer make_consumer_;
  std::unique_ptr<RunConsumer> consumer_ = make_consumer_();
  size_t runs_ = 0;
  const Stream* first_ = nullptr; ///< of this run's first sample
  std::string first_nonce_;
  bool has_other_nonce_ = false;
  bool has_new_header_ = false;
  std::map<std::string, Stream, std::less<>> streams_;
  std::vector<Call> calls_;
  CallTree tree_;
  uint64_t call_count_ = 0;
  uint64_t order_ = 0;
};

} // namespace

void SharedDeclarations::read(const std::filesystem::path& path) {
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    if (!given_.read(*line, lines)) {
      throw Error("{}: expected a declaration, but found {}", lines.place(),
                  quote(line->substr(0, 80)));
    }
  }
}

const DaikonPoint* SharedDeclarations::find(std::string_view name) {
  if (const DaikonPoint* given = given_.find(name)) {
    return given;
  }
  const std::scoped_lock lock(mutex_);
  for (; searched_ < traces_.size() && in_traces_.find(name) == nullptr; ++searched_) {
    LineReader lines(traces_[searched_]);
    while (const std::optional<std::string_view> line = lines.next()) {
      for (bool is_sample = !in_traces_.read(*line, lines); is_sample;) {
        is_sample = !trim(lines.next().value_or("")).empty();
      }
    }
  }
  return in_traces_.find(name);
}

void read_daikon_trace(const std::filesystem::path& path, SharedDeclarations& declarations,
                       const Run& file, const MakeConsumer& make_consumer) {
  TraceReader(path, declarations, file, make_consumer).read();
}

} // namespace tacit::trace

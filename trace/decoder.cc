// Each thread has a stack of the calls that have not returned, with the bytes of their entry
// records. An exit decodes those bytes again, which gives its sample the values on entry.
#include "trace/decoder.h"

#include "trace/byte_reader.h"
#include "trace/call_tree.h"
#include "trace/text.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace tacit {
namespace {

using wire::Record;

/// Deeper calls are more likely to have been left by a longjmp that was not seen.
constexpr size_t max_depth = size_t{1} << 20U;
/// How far up the stack to look for a call that is already working on an object.
constexpr size_t nesting_horizon = 16;
constexpr size_t max_objects = 4;
/// The clock orders threads; the bits below it order one thread's records.
constexpr unsigned clock_shift = 24;

struct Function {
  struct Object {
    uint64_t type;
    std::optional<size_t> address; ///< its column on entry; a returned object has none
  };
  std::vector<PointPtr> points;
  std::vector<size_t> own_variables; ///< for each point
  std::vector<Object> objects;
};

// Most runs of a program share their schemas, and parsing one costs more than a short run.
std::shared_ptr<const Function> function_of(std::string_view text) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const Function>, std::less<>> known;
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(text); found != known.end()) {
    return found->second;
  }
  FunctionSchema schema = decode_schema(text);
  schema.objects.resize(std::min(schema.objects.size(), max_objects));
  Function function{.points = make_points(schema)};
  for (const Probe& probe : schema.probes) {
    function.own_variables.push_back(probe.variables.size());
  }
  for (const ObjectUse& use : schema.objects) {
    // A C struct is encapsulated by a file, and a C++ object by its class.
    const uint64_t scope = use.origin == Origin::member ? 0 : hash_text(schema.file);
    function.objects.push_back({hash_text(use.type, scope), function.points[0]->find(use.address)});
  }
  return known[std::string(text)] = std::make_shared<const Function>(std::move(function));
}

int64_t read_value(ByteReader& in, const Variable& variable) {
  const bool is_signed = variable.is_signed && variable.shape != Shape::text;
  switch (variable.width) {
  case 1:
    return is_signed ? int64_t{in.fixed<int8_t>()} : int64_t{in.fixed<uint8_t>()};
  case 2:
    return is_signed ? int64_t{in.fixed<int16_t>()} : int64_t{in.fixed<uint16_t>()};
  case 4:
    if (variable.kind == Kind::real) {
      return real_bits(in.fixed<float>());
    }
    return is_signed ? int64_t{in.fixed<int32_t>()} : int64_t{in.fixed<uint32_t>()};
  default:
    return in.fixed<int64_t>() &
           (variable.kind == Kind::pointer ? static_cast<int64_t>(wire::address_mask) : -1);
  }
}

void read_variable(ByteReader& in, const Variable& variable, Column& column) {
  const auto presence = in.fixed<Presence>();
  if (presence > (variable.is_sequence() ? Presence::too_long : Presence::present)) {
    throw Error("the value of {} is not valid", variable.name);
  }
  if (!variable.is_sequence()) {
    column.presence.push_back(presence);
    column.values.push_back(presence == Presence::present ? read_value(in, variable) : 0);
    return;
  }
  const uint64_t size = presence == Presence::missing ? 0 : in.varint();
  if (size > wire::address_mask || (presence == Presence::present && variable.width == 0)) {
    throw Error("the value of {} is not valid", variable.name);
  }
  column.begin_sequence(presence, static_cast<int64_t>(size));
  for (uint64_t i = 0; presence == Presence::present && i < size; ++i) {
    column.elements.push_back(read_value(in, variable));
  }
}

void read_variables(ByteReader& in, const Point& point, Block& block, size_t begin, size_t end) {
  for (size_t i = begin; i < end; ++i) {
    read_variable(in, point.variables[i], block.columns[i]);
  }
}

Run read_description(ByteReader& in) {
  Run run;
  run.test = in.sized();
  const std::string_view command = in.sized();
  for (const std::string_view word :
       split(command.ends_with('\0') ? command.substr(0, command.size() - 1) : command, '\0')) {
    run.command.emplace_back(word);
  }
  for (const char byte : in.sized()) {
    run.build += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  }
  run.input = in.sized();
  return run;
}

struct Samples {
  std::shared_ptr<const Function> function;
  std::vector<Block> blocks; ///< for each point
};

struct Call {
  const Samples* samples;
  size_t entry_begins; ///< in the thread's `entries`
  size_t entry_size;
  Event event;
  std::array<int64_t, max_objects> addresses;
};

struct Thread {
  uint32_t number = 0;
  std::vector<Samples*> functions;
  std::vector<Call> stack;
  std::string entries;
  uint64_t calls = 0;
  uint64_t order = 0;

  /// Drops the calls above the one that is meant, which longjmp or an exception has left.
  /// Null for a call that began before this stream did.
  const Call* return_to(uint64_t distance) {
    const uint64_t call = calls - distance;
    auto found = stack.end();
    while (found != stack.begin() && (found - 1)->event.call >= call) {
      --found;
    }
    if (found == stack.end() || found->event.call != call) {
      return nullptr;
    }
    stack.erase(found + 1, stack.end());
    return &stack.back();
  }

  /// An object's invariants may be broken while another call is at work on it.
  [[nodiscard]] bool is_in_use(uint64_t type, int64_t address) const {
    for (size_t up = 0; up < std::min(stack.size(), nesting_horizon); ++up) {
      const Call& call = stack[stack.size() - 1 - up];
      const std::vector<Function::Object>& objects = call.samples->function->objects;
      for (size_t i = 0; i < objects.size(); ++i) {
        if (objects[i].type == type && call.addresses[i] == address) {
          return true;
        }
      }
    }
    return false;
  }
};

} // namespace

class Decoder::State {
public:
  explicit State(RunConsumer& consumer) : consumer_(consumer) {}

  void add(uint32_t number, std::string_view records) {
    Thread& thread = threads_[number];
    thread.number = number;
    ByteReader in(records);
    while (!in.rest().empty()) {
      read_record(thread, in);
    }
  }

  void finish(const Run& run) {
    for (Samples& samples : samples_) {
      for (size_t i = 0; i < samples.blocks.size(); ++i) {
        deliver(samples.function->points[i], samples.blocks[i], consumer_);
      }
    }
    consumer_.finish(run);
  }

private:
  void read_record(Thread& thread, ByteReader& in) {
    const uint64_t head = in.varint();
    const auto kind = static_cast<Record>(head & ((1U << wire::record_bits) - 1));
    const uint64_t number = head >> wire::record_bits;
    if (kind == Record::function) {
      thread.functions.push_back(&samples_of(function_of(in.sized())));
    } else if (kind == Record::begin) {
      thread.calls = in.varint();
      read_description(in);
    } else if (kind == Record::tick) {
      thread.order = in.varint() << clock_shift;
    } else if (kind == Record::resume) {
      thread.return_to(in.varint());
    } else if (number >= thread.functions.size()) {
      throw Error("a record names function {}, which is not described", number);
    } else if (kind == Record::entry) {
      read_entry(thread, *thread.functions[number], in);
    } else {
      read_later(thread, *thread.functions[number], kind, in);
    }
  }

  Samples& samples_of(const std::shared_ptr<const Function>& function) {
    Samples*& samples = by_function_[function.get()];
    if (samples == nullptr) {
      samples = &samples_.emplace_back(Samples{function, {}});
      for (const PointPtr& point : function->points) {
        samples->blocks.push_back({.columns = std::vector<Column>(point->variables.size())});
      }
    }
    return *samples;
  }

  void read_entry(Thread& thread, Samples& samples, ByteReader& in) {
    const Function& function = *samples.function;
    const Point& point = *function.points[0];
    Block& block = samples.blocks[0];
    const std::string_view before = in.rest();
    read_variables(in, point, block, 0, point.variables.size());
    if (thread.stack.size() >= max_depth) {
      thread.stack.clear();
    }
    const Call* caller = thread.stack.empty() ? nullptr : &thread.stack.back();
    Call call{
        .samples = &samples,
        .entry_begins = caller == nullptr ? 0 : caller->entry_begins + caller->entry_size,
        .entry_size = before.size() - in.rest().size(),
        .event = {.order = thread.order++,
                  .call = ++thread.calls,
                  .frame = calls_.enter(&point, caller == nullptr ? nullptr : caller->event.frame),
                  .thread = thread.number},
        .addresses = {}};
    for (size_t i = 0; i < function.objects.size(); ++i) {
      const Function::Object& object = function.objects[i];
      call.addresses[i] = object.address ? block.columns[*object.address].values.back() : -1;
      if (!object.address || !thread.is_in_use(object.type, call.addresses[i])) {
        call.event.objects |= 1U << i;
      }
    }
    thread.entries.resize(call.entry_begins);
    thread.entries.append(before.data(), call.entry_size);
    thread.stack.push_back(call);
    add_event(samples, 0, call.event);
  }

  void read_later(Thread& thread, Samples& samples, Record kind, ByteReader& in) {
    const Function& function = *samples.function;
    const Call* call = thread.return_to(in.varint());
    const uint64_t site = kind == Record::exit ? in.varint() : 0;
    const uint64_t index = kind == Record::inner ? in.varint() : kind == Record::exit ? 1 : 2;
    if (index == 0 || index >= function.points.size() || (kind == Record::inner && index <= 2)) {
      throw Error("a record names probe {}, which is not described", index);
    }
    const Point& point = *function.points[index];
    const size_t own = function.own_variables[index];
    if (call == nullptr || call->samples != &samples) {
      Block discarded{.columns = std::vector<Column>(own)};
      read_variables(in, point, discarded, 0, own);
      return;
    }
    Block& block = samples.blocks[index];
    read_variables(in, point, block, 0, own);
    ByteReader entry(std::string_view(thread.entries).substr(call->entry_begins, call->entry_size));
    read_variables(entry, point, block, own, own + function.own_variables[0]);
    if (kind == Record::exit) {
      block.columns.back().add_scalar(static_cast<int64_t>(site));
    }
    Event event = call->event;
    event.order = thread.order++;
    if (kind != Record::inner) {
      thread.stack.pop_back();
    }
    add_event(samples, index, event);
  }

  void add_event(Samples& samples, size_t index, const Event& event) {
    Block& block = samples.blocks[index];
    block.events.push_back(event);
    if (block.is_full()) {
      deliver(samples.function->points[index], block, consumer_);
    }
  }

  RunConsumer& consumer_;
  std::map<uint32_t, Thread> threads_;
  std::deque<Samples> samples_;
  boost::unordered_flat_map<const Function*, Samples*> by_function_;
  CallTree calls_;
};

Decoder::Decoder(RunConsumer& consumer) : state_(std::make_unique<State>(consumer)) {}

Decoder::~Decoder() = default;

void Decoder::add(uint32_t thread, std::string_view records) {
  state_->add(thread, records);
}

void Decoder::finish(const Run& run) {
  state_->finish(run);
}

Run describe_stream(std::string_view records) {
  ByteReader in(records);
  if (in.varint() != static_cast<uint64_t>(Record::begin)) {
    throw Error("a thread's records do not begin as they should");
  }
  in.varint();
  return read_description(in);
}

} // namespace tacit

// Each thread has a stack of the calls that have not returned, with their values on entry, which an
// exit copies into its own sample.
#include "trace/native/decoder.h"

#include "base/byte_reader.h"
#include "base/compression.h"
#include "base/parallel.h"
#include "base/text.h"
#include "trace/model/call_tree.h"
#include "trace/native/raw_rows.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace tacit::trace {

using namespace base;

namespace {

using abi::Record;

/// Deeper calls are more likely to have been left by a longjmp that was not seen.
constexpr size_t max_depth = size_t{1} << 20U;
/// The clock orders threads; the bits below it order one thread's records.
constexpr unsigned clock_shift = 24;
/// When all points together hold this much, even rows that do not fill a block are handed on.
constexpr size_t max_waiting_bytes = size_t{32} << 20U;
constexpr size_t max_batch_bytes = size_t{6} << 20U;

struct Field {
  uint16_t slot;
  uint8_t width;
  bool is_sequence;
};

struct Function {
  struct Object {
    uint64_t type;
    std::optional<size_t> address; ///< its column on entry; a returned object has none
    std::optional<size_t> result;  ///< its column on exit, if it is returned
    ObjectUse use;
  };
  std::vector<PointPtr> points;
  std::vector<std::vector<Field>> fields; ///< of each probe
  size_t slot_count = 0;
  std::vector<Object> objects;
};

/// About what the points of a schema take. Each later probe repeats the entry's variables.
size_t bytes_of(const FunctionSchema& schema) {
  size_t bytes = 0;
  size_t from_entry = 0;
  for (const Probe& probe : schema.probes) {
    size_t own = sizeof(Point) + schema.signature.size() + schema.file.size() +
                 schema.constants.size() * sizeof(int64_t);
    for (const Variable& variable : probe.variables) {
      own += sizeof(Variable) + variable.path.bytes() + variable.length.bytes() +
             variable.parent.bytes();
      for (const Enumerator& each : variable.enumerators) {
        own += sizeof each + each.name.size();
      }
    }
    bytes += own + from_entry;
    from_entry = probe.kind == PointKind::entry ? own : from_entry;
  }
  return bytes;
}

Function describe(const FunctionSchema& schema) {
  const Slots slots = slots_of(schema);
  Function function{.points = make_points(schema), .slot_count = slots.count};
  for (size_t probe = 0; probe < schema.probes.size(); ++probe) {
    std::vector<Field>& fields = function.fields.emplace_back();
    for (const Variable& variable : schema.probes[probe].variables) {
      fields.push_back(
          {slots.of_variables[probe][fields.size()], variable.width, variable.is_sequence()});
    }
  }
  for (const ObjectUse& use : objects_of(schema)) {
    function.objects.push_back(
        {encapsulation_of(schema, use), function.points[0]->find(use.address),
         use.origin == Origin::result ? function.points[1]->find(use.address) : std::nullopt, use});
  }
  return function;
}

// Most runs of a program share their schemas, and parsing one costs more than a short run.
const Function& function_of(std::string_view text, Expansion& expansion) {
  static std::mutex mutex;
  static std::map<std::string, Function, std::less<>> known;
  std::unique_lock lock(mutex);
  if (const auto found = known.find(text); found != known.end()) {
    return found->second;
  }
  lock.unlock();
  const std::string json = decompress(text, description_limit.most);
  const FunctionSchema schema = decode_schema(json);
  expansion.hold(json.size() + bytes_of(schema));
  Function function = describe(schema);
  lock.lock();
  return known.try_emplace(std::string(text), std::move(function)).first->second;
}

[[gnu::noinline]] Presence read_sequence(ByteReader& in, Field field, int64_t& size,
                                         Buffer<char>& elements) {
  const auto presence = in.fixed<Presence>();
  const uint64_t count = presence == Presence::missing ? 0 : in.varint();
  if (presence > Presence::too_long || count > abi::address_mask ||
      (presence == Presence::present && field.width == 0)) {
    throw Error("a sequence is not valid");
  }
  if (presence == Presence::present) {
    const std::string_view bytes = in.bytes(count * field.width);
    std::ranges::copy(bytes, elements.extend(bytes.size()));
  }
  size = static_cast<int64_t>(count);
  return presence;
}

/// Fills one part of a row.
[[gnu::always_inline]] inline void read_values(ByteReader& source, std::span<const Field> fields,
                                               uint64_t* slots, int64_t* part, RawRows& rows) {
  ByteReader in = source; // a copy, which can stay in registers
  auto* presence = reinterpret_cast<Presence*>(part + fields.size());
  for (const Field field : fields) {
    if (field.is_sequence) {
      source = in;
      *presence++ = read_sequence(source, field, *part++, rows.elements);
      rows.has_gaps = true;
      in = source;
      continue;
    }
    uint64_t folded = in.fixed<uint8_t>();
    if (folded == abi::missing_scalar) {
      *part++ = 0;
      *presence++ = Presence::missing;
      rows.has_gaps = true;
      continue;
    }
    if (folded > abi::greatest_small_step) {
      folded = in.little_endian(folded - abi::greatest_small_step);
    }
    *part++ = static_cast<int64_t>(slots[field.slot] += folded >> 1U ^ -(folded & 1U));
    *presence++ = Presence::present;
  }
  source = in;
}

template <typename T>
void append(Buffer<T>& to, const T* from, size_t count) {
  if (count > 0) {
    std::copy_n(from, count, to.extend(count));
  }
}

/// A few words are copied sooner than memmove is called, and they have only just been stored.
[[clang::no_builtin("memcpy", "memmove")]] void append(Buffer<int64_t>& to, const int64_t* from,
                                                       size_t count) {
  int64_t* words = to.extend(count);
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < count; ++i) {
    words[i] = from[i];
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
  const Function* function;
  std::vector<RawRows> rows;                         ///< for each point
  std::vector<std::vector<ObjectWatcher*>> watchers; ///< for each object
  const Frame* last_frame = nullptr; ///< most calls come from where the last one did
};

/// How much a thread's stacks hold.
struct Depth {
  size_t words = 0;
  size_t elements = 0;
  size_t objects = 0;
};

struct Call {
  const Samples* samples;
  Depth below;
  Event event;
  bool has_gaps;
};

struct Thread {
  struct Known {
    Samples* samples;
    std::vector<uint64_t> slots;
  };
  struct Object {
    uint64_t type;
    int64_t address;
    bool operator==(const Object&) const = default;
  };

  uint32_t number = 0;
  std::vector<Known> functions;
  Buffer<Call> stack;
  Buffer<int64_t> entry_words;
  Buffer<char> entry_elements;
  Buffer<Object> objects; ///< that the calls are working on
  uint64_t calls = 0;
  uint64_t order = 0;
  size_t most_held = 0; ///< bytes on the stacks

  void pop() {
    const Depth& depth = stack.back().below;
    entry_words.truncate(depth.words);
    entry_elements.truncate(depth.elements);
    objects.truncate(depth.objects);
    stack.truncate(stack.size() - 1);
  }

  /// Drops the calls above the one that is meant, which longjmp or an exception has left.
  /// Null for a call that began before this stream did.
  const Call* return_to(uint64_t distance) {
    const uint64_t call = calls - distance;
    size_t depth = stack.size();
    while (depth > 0 && stack[depth - 1].event.call > call) {
      --depth;
    }
    if (depth == 0 || stack[depth - 1].event.call != call) {
      return nullptr;
    }
    while (stack.size() > depth) {
      pop();
    }
    return &stack.back();
  }

  /// An object's invariants may be broken while another call, below `depth`, is at work on it.
  [[nodiscard]] bool is_in_use(Object object, size_t depth) const {
    const Object* end = objects.data() + depth;
    return std::find(end - std::min(depth, abi::nesting_horizon), end, object) != end;
  }
};

} // namespace

class Decoder::State {
public:
  State(RunConsumer& consumer, Expansion& expansion) : consumer_(consumer), expansion_(expansion) {}

  /// Takes records off the front until a batch is ready.
  void add(uint32_t number, std::string_view& records) {
    Thread& thread = threads_[number];
    thread.number = number;
    ByteReader in(records);
    while (!in.rest().empty() && ready_bytes_ < max_batch_bytes) {
      read_record(thread, in);
    }
    records = in.rest();
  }

  void decode(const NextRecords& next) {
    std::optional<Records> records = Records{};
    while (records) {
      const std::vector<RawRows> batch = std::exchange(ready_, {});
      ready_bytes_ = 0;
      // The consumer works on one batch while the next is decoded.
      parallel_for(batch.empty() ? 1 : 2, [&](size_t job) {
        if (job == 1) {
          deliver(batch, consumer_);
          return;
        }
        while (records && ready_bytes_ < max_batch_bytes) {
          if (records->bytes.empty()) {
            records = next();
          } else {
            add(records->thread, records->bytes);
          }
        }
      });
    }
  }

  void finish(Run run) {
    run.catalogue = std::move(catalogue_);
    hand_on_all();
    deliver(std::exchange(ready_, {}), consumer_);

    consumer_.finish(run);
  }

private:
  void read_record(Thread& thread, ByteReader& in) {
    const uint64_t head = in.varint();
    const auto kind = static_cast<Record>(head & ((1U << abi::record_bits) - 1));
    const uint64_t number = head >> abi::record_bits;
    if (kind == Record::function || kind > Record::inner) {
      read_other(thread, kind, number, in);
    } else if (number >= thread.functions.size()) {
      throw Error("a record names function {}, which is not described", number);
    } else if (kind == Record::entry) {
      read_entry(thread, thread.functions[number], in);
    } else {
      read_later(thread, thread.functions[number], kind, in);
    }
  }

  [[gnu::noinline]] void read_other(Thread& thread, Record kind, uint64_t number, ByteReader& in) {
    if (kind == Record::tick) {
      thread.order = in.varint() << clock_shift;
    } else if (kind == Record::resume) {
      thread.return_to(in.varint());
    } else if (kind == Record::begin) {
      thread.calls = in.varint();
      read_description(in);
    } else if (number == abi::catalogue_number) {
      const std::string bytes = decompress(in.sized(), expansion_, 2);
      for (ByteReader list(bytes); !list.rest().empty();) {
        expansion_.hold(2 * sizeof(Listed));
        catalogue_.push_back({std::string(list.sized()), std::string(list.sized()), list.varint()});
      }
    } else {
      const Function& function = function_of(in.sized(), expansion_);
      expansion_.hold(2 * sizeof(Thread::Known) + function.slot_count * sizeof(uint64_t));
      thread.functions.push_back(
          {&samples_of(function), std::vector<uint64_t>(function.slot_count)});
    }
  }

  Samples& samples_of(const Function& function) {
    Samples*& samples = by_function_[&function];
    if (samples == nullptr) {
      samples = &samples_.emplace_back(Samples{&function});
      for (const Function::Object& object : function.objects) {
        samples->watchers.push_back(consumer_.watchers(*function.points[0], object.use));
      }
      for (size_t i = 0; i < function.points.size(); ++i) {
        samples->rows.push_back({function.points[i], function.fields[i].size(),
                                 i == 0 ? 0 : function.fields[0].size()});
      }
    }
    return *samples;
  }

  void read_entry(Thread& thread, Thread::Known& known, ByteReader& in) {
    Samples& samples = *known.samples;
    const Function& function = *samples.function;
    RawRows& rows = samples.rows[0];
    const size_t words = words_for(rows.own);
    const size_t first_element = rows.elements.size();
    int64_t* row = rows.words.extend(words);
    read_values(in, function.fields[0], known.slots.data(), row, rows);

    if (thread.stack.size() == max_depth) {
      thread.return_to(thread.calls - thread.stack[0].event.call);
    }
    const Frame* caller = thread.stack.empty() ? nullptr : thread.stack.back().event.frame;
    if (samples.last_frame == nullptr || samples.last_frame->caller != caller) {
      samples.last_frame = calls_.enter(rows.point.get(), caller);
    }
    const Depth below{thread.entry_words.size(), thread.entry_elements.size(),
                      thread.objects.size()};
    unsigned due = 0;
    for (size_t i = 0; i < function.objects.size(); ++i) {
      const auto& [type, address, result, use] = function.objects[i];
      const Thread::Object object{type, address ? row[*address] : -1};
      due |= !address || !thread.is_in_use(object, below.objects) ? 1U << i : 0U;
      *thread.objects.extend(1) = object;
    }
    append(thread.entry_words, row, words);
    append(thread.entry_elements, rows.elements.data() + first_element,
           rows.elements.size() - first_element);
    if (const size_t held = thread.entry_words.size() * sizeof(int64_t) +
                            thread.entry_elements.size() + thread.stack.size() * sizeof(Call);
        held > thread.most_held) {
      expansion_.hold(held - std::exchange(thread.most_held, held));
    }
    const Event event{thread.order++, ++thread.calls, samples.last_frame, thread.number,
                      static_cast<uint16_t>(due)};
    *thread.stack.extend(1) = {&samples, below, event, rows.has_gaps};
    *rows.events.extend(1) = event;
    for (size_t i = 0; i < function.objects.size(); ++i) {
      if (const std::optional<size_t>& address = function.objects[i].address;
          address && (due >> i & 1U) != 0) {
        for (ObjectWatcher* watcher : samples.watchers[i]) {
          watcher->applied(static_cast<uint64_t>(row[*address]), event,
                           thread.is_in_use({function.objects[i].type, -1}, below.objects));
        }
      }
    }
    end_row(rows, words, rows.elements.size() - first_element);
  }

  void read_later(Thread& thread, Thread::Known& known, Record kind, ByteReader& in) {
    Samples& samples = *known.samples;
    const Call* call = thread.return_to(in.varint());
    const uint64_t site = kind == Record::exit ? in.varint() : 0;
    const uint64_t index = kind == Record::inner ? in.varint() : kind == Record::exit ? 1 : 2;
    if (index >= samples.rows.size() || (kind == Record::inner && index <= 2)) {
      throw Error("a record names probe {}, which is not described", index);
    }
    RawRows& rows = samples.rows[index];
    const size_t first_word = rows.words.size();
    const size_t first_element = rows.elements.size();
    read_values(in, samples.function->fields[index], known.slots.data(),
                rows.words.extend(words_for(rows.own)), rows);
    if (call == nullptr || call->samples != &samples) {
      rows.words.truncate(first_word);
      rows.elements.truncate(first_element);
      return;
    }
    append(rows.words, thread.entry_words.data() + call->below.words,
           thread.entry_words.size() - call->below.words);
    append(rows.elements, thread.entry_elements.data() + call->below.elements,
           thread.entry_elements.size() - call->below.elements);
    rows.has_gaps |= call->has_gaps;
    const Event& entry = call->event;
    *rows.events.extend(1) = {thread.order++, entry.call,    entry.frame,
                              thread.number,  entry.objects, static_cast<uint16_t>(site)};
    for (size_t i = 0; kind == Record::exit && i < samples.watchers.size(); ++i) {
      if (const std::optional<size_t>& result = samples.function->objects[i].result;
          result && *result < rows.own) {
        for (ObjectWatcher* watcher : samples.watchers[i]) {
          watcher->returned(static_cast<uint64_t>(rows.words[first_word + *result]),
                            rows.events.back());
        }
      }
    }
    if (kind != Record::inner) {
      thread.pop();
    }
    end_row(rows, rows.words.size() - first_word, rows.elements.size() - first_element);
  }

  [[gnu::always_inline]] void end_row(RawRows& rows, size_t words, size_t element_bytes) {
    waiting_bytes_ += sizeof(Event) + words * sizeof(int64_t) + element_bytes;
    if (rows.events.size() == max_block_rows ||
        rows.words.size() + rows.elements.size() / 2 >= max_block_cells) {
      hand_on(rows);
      // A point that has filled one block will fill the next.
      rows.words.reserve(ready_.back().words.size());
      rows.events.reserve(ready_.back().events.size());
    } else if (waiting_bytes_ > max_waiting_bytes) {
      hand_on_all();
    }
  }

  [[gnu::noinline]] void hand_on(RawRows& rows) {
    const size_t bytes = rows.events.size() * sizeof(Event) + rows.words.size() * sizeof(int64_t) +
                         rows.elements.size();
    waiting_bytes_ -= bytes;
    ready_bytes_ += bytes;
    ready_.push_back(std::exchange(rows, {rows.point, rows.own, rows.from_entry}));
  }

  [[gnu::noinline]] void hand_on_all() {
    for (Samples& samples : samples_) {
      for (RawRows& rows : samples.rows) {
        if (!rows.events.empty()) {
          hand_on(rows);
        }
      }
    }
  }

  RunConsumer& consumer_;
  Expansion& expansion_;
  std::map<uint32_t, Thread> threads_;
  std::deque<Samples> samples_;
  boost::unordered_flat_map<const Function*, Samples*> by_function_;
  CallTree calls_;

  std::vector<Listed> catalogue_;
  size_t waiting_bytes_ = 0;
  std::vector<RawRows> ready_;
  size_t ready_bytes_ = 0;
};

Decoder::Decoder(RunConsumer& consumer, Expansion& expansion)
    : state_(std::make_unique<State>(consumer, expansion)) {}

Decoder::~Decoder() = default;

void Decoder::decode(const NextRecords& next) {
  state_->decode(next);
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

} // namespace tacit::trace

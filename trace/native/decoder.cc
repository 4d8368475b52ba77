// An exit's sample also holds its call's values on entry, so each later record names its call, by a
// number that is unique in the session. Nearly always that call is on top of the stream's stack.
// But calls need not nest: a fiber is suspended, and goes on in any thread; a call returns in both
// processes of a fork, or in a later run. So:
//
//   - Calls above the one that is named are set aside, not dropped, and revived if they go on.
//   - A call of another stream is copied from that stream's stack.
//   - Streams are read in no common order, so a sample waits if its entry has not been read yet.
//     So does a whole stream that goes on within such a call, whose objects it must know.
//   - A sample whose entry never comes has those values missing, and counts as a loss.
#include "trace/native/decoder.h"

#include "base/byte_reader.h"
#include "base/compression.h"
#include "base/parallel.h"
#include "trace/model/call_tree.h"
#include "trace/native/backlog.h"
#include "trace/native/call_stack.h"
#include "trace/native/opening.h"
#include "trace/native/row_batches.h"

#include <map>
#include <set>
#include <utility>

namespace tacit::trace {

using namespace base;

namespace {

using abi::Notice;
using abi::Record;

/// Deeper calls are more likely to have been left by a longjmp that was not seen.
constexpr size_t max_depth = size_t{1} << 20U;
/// A kept call that lies deeper on the stack than this is quicker to revive than to look for.
constexpr size_t kept_reach = 256;
/// The clock orders threads; the bits below it order one thread's records.
constexpr unsigned clock_shift = 24;
constexpr size_t max_early_bytes = 64 * mebibyte;
constexpr size_t max_deferred_bytes = 64 * mebibyte;

constexpr std::string_view lacks_entry = "its entry was not recorded with its exit";
constexpr std::string_view in_handler =
    "a signal handler called it during a probe, when its objects may have been in use";

std::string_view cause_of(uint64_t lost) {
  switch (static_cast<abi::Lost>(lost)) {
  case abi::Lost::tail_call:
    return "it left by a musttail call";
  case abi::Lost::too_large:
    return "one of its points has too many variables";
  case abi::Lost::too_many_functions:
    return "the process ran too many functions";
  }
  throw Error("a record gives cause {}, which is not known", lost);
}

struct Stream {
  struct Known {
    Samples* samples;
    std::vector<uint64_t> slots;
    PointKind first;
    uint32_t calls = 0; ///< only counted when sampling
  };

  uint32_t thread = 0;
  abi::StreamVersion version = abi::StreamVersion::first;
  std::vector<Known> functions;
  std::string pieces;
  CallStack stack;
  abi::Call latest_call = 0;
  uint64_t order = 0;
  size_t most_held = 0;             ///< bytes on the stack
  std::optional<abi::Doubt> doubt;  ///< about the next entry
  bool uses_are_in_backlog = false; ///< the next entry: see abi::Use
  bool may_lack_calls = false;      ///< that work on objects, because of sampling

  abi::Call awaited = 0; ///< it goes on within this call, whose entry has not been read
  std::string deferred;  ///< the records that came meanwhile
  size_t deferred_read = 0;
};

/// A sample after a call's entry. Its own part is the last thing in its point's rows.
struct Later {
  Samples* samples;
  size_t probe;
  size_t first_word;
  size_t first_element;
  Event event; ///< without what it takes from the entry
};

/// One that was read before its entry.
struct Early {
  Later later;
  std::vector<int64_t> words;
  std::string elements;

  [[nodiscard]] size_t bytes() const {
    return sizeof *this + words.size() * sizeof(int64_t) + elements.size();
  }
};

} // namespace

class Decoder::State {
public:
  State(RunConsumer& consumer, Expansion& expansion) : batches_(consumer), expansion_(expansion) {}

  void set_sampling(uint32_t sampling) { is_sampled_ = sampling > 1; }
  void continue_with(RunConsumer& consumer) { batches_.change_consumer(consumer); }

  void decode(const NextRecords& next) {
    std::optional<Records> records = Records{};
    while (records) {
      const Batch batch = batches_.take();
      // The consumer works on one batch while the next is decoded.
      parallel_for(batch.empty() ? 1 : 2, [&](size_t job) {
        if (job == 1) {
          deliver(batch, batches_.consumer());
          return;
        }
        while (records && !batches_.has_batch()) {
          if (Stream* stream = ready_stream()) {
            read_deferred(*stream);
          } else if (records->bytes.empty()) {
            records = next();
          } else {
            add(records->thread, records->bytes);
          }
        }
      });
    }
  }

  void flush() {
    is_flushing_ = true;
    decode([] { return std::nullopt; });
    is_flushing_ = false;
  }

  void finish(Run run) {
    flush();
    settle(0, UINT64_MAX);
    run.catalogue = std::exchange(catalogue_, {});
    for (const auto& [key, calls] : std::exchange(losses_, {})) {
      run.losses.push_back({std::string(key.first), std::string(key.second), calls});
    }
    batches_.hand_on_all();
    batches_.hand_on_sums();
    deliver(batches_.take(), batches_.consumer());
    batches_.consumer().finish(run);
  }

  /// A copy of the call, from whichever stream has it.
  KeptCall* find_kept(abi::Call id) {
    if (KeptCall* kept = kept_.find(id)) {
      return kept;
    }
    if (Stream* origin = origin_of(id)) {
      origin->stack.keep_all(kept_);
    }
    return kept_.find(id);
  }

  KeptCalls take_open_calls() {
    for (const auto& [number, stream] : origins_) {
      stream->stack.keep_all(kept_);
    }
    return std::move(kept_);
  }

private:
  /// Takes records off the front until a batch is ready.
  void add(uint32_t thread, std::string_view& records) {
    const auto [entry, is_new] = streams_.try_emplace(thread);
    Stream& stream = entry->second;
    if (is_new) {
      stream.thread = thread;
      stream.latest_call = first_call_without_number(thread);
    }
    read_records(stream, records);
    if (stream.awaited != 0) {
      stream.deferred.erase(0, std::exchange(stream.deferred_read, 0));
      deferred_bytes_ += records.size();
      stream.deferred += std::exchange(records, {});
      deferring_.insert(thread);
    }
  }

  /// One whose deferred records can be read now.
  Stream* ready_stream() {
    for (const uint32_t thread : deferring_) {
      Stream& stream = streams_.at(thread);
      if (stream.awaited == 0 || !must_wait_for(stream.awaited)) {
        return &stream;
      }
    }
    return nullptr;
  }

  bool must_wait_for(abi::Call id) {
    const Stream* origin = origin_of(id);
    return (origin == nullptr || origin->latest_call < id) && kept_.find(id) == nullptr &&
           !is_flushing_ && deferred_bytes_ <= max_deferred_bytes;
  }

  void read_deferred(Stream& stream) {
    if (stream.awaited != 0) {
      bring_to_top(stream, std::exchange(stream.awaited, 0));
    }
    std::string_view records = std::string_view(stream.deferred).substr(stream.deferred_read);
    const size_t before = records.size();
    read_records(stream, records);
    stream.deferred_read += before - records.size();
    deferred_bytes_ -= before - records.size();
    if (records.empty() && stream.awaited == 0) {
      std::string().swap(stream.deferred);
      stream.deferred_read = 0;
      deferring_.erase(stream.thread);
    }
  }

  void read_records(Stream& stream, std::string_view& records) {
    ByteReader in(records);
    while (!in.rest().empty() && !batches_.has_batch() && stream.awaited == 0) {
      read_record(stream, in);
    }
    records = in.rest();
    settle(stream.latest_call & ~abi::call_mask, stream.latest_call);
  }

  /// Streams of the first version have no numbers, so they get some that the runtime never gives.
  static abi::Call first_call_without_number(uint32_t thread) {
    return (uint64_t{abi::max_streams} + 1 + thread) << abi::call_bits;
  }

  void read_record(Stream& stream, ByteReader& in) {
    const uint64_t head = in.varint();
    const Record kind = abi::kind_of(head);
    const uint64_t number = head >> abi::record_bits;
    if (kind == Record::entry) {
      Stream::Known& known = function_of(stream, number);
      read_entry(stream, known, stream.version == abi::StreamVersion::first ? 0 : in.varint(), in);
    } else if (kind == Record::exit || kind == Record::thrown || kind == Record::inner) {
      read_later(stream, function_of(stream, number), kind, in);
    } else if (kind == Record::tick) {
      stream.order = in.varint() << clock_shift;
    } else if (kind == Record::notice) {
      read_notice(stream, number, in);
    } else if (kind == Record::begin) {
      begin(stream, read_opening(number, in));
    } else {
      read_description(stream, number, in);
    }
  }

  /// `first` is the kind of its first point, which tells a function from a type.
  static Stream::Known& function_of(Stream& stream, uint64_t number,
                                    PointKind first = PointKind::entry) {
    if (number >= stream.functions.size() || stream.functions[number].first != first) {
      throw Error("a record names function {}, which is not described", number);
    }
    return stream.functions[number];
  }

  [[gnu::noinline]] void begin(Stream& stream, const Opening& opening) {
    stream.version = opening.version;
    stream.latest_call = opening.latest_call;
    if (opening.version == abi::StreamVersion::first) {
      stream.latest_call += first_call_without_number(stream.thread);
    } else {
      origins_[abi::stream_of(opening.latest_call)] = &stream;
    }
  }

  [[gnu::noinline]] void read_description(Stream& stream, uint64_t number, ByteReader& in) {
    const std::string text = std::exchange(stream.pieces, {}).append(in.sized());
    if (number == abi::catalogue_number) {
      const std::string bytes = decompress(text, expansion_, 2);
      for (ByteReader list(bytes); !list.rest().empty();) {
        expansion_.hold(2 * sizeof(Listed));
        add_listed({std::string(list.sized()), std::string(list.sized()), list.varint()});
      }
      return;
    }
    const Layout& layout = layout_of(text, expansion_);
    expansion_.hold(2 * sizeof(Stream::Known) + layout.slot_count * sizeof(uint64_t));
    stream.functions.push_back({&batches_.samples_of(layout),
                                std::vector<uint64_t>(layout.is_plain ? 0 : layout.slot_count),
                                layout.points[0]->kind});
  }

  void add_listed(Listed listed) {
    if (!listed.is(Listing::definition)) {
      catalogue_.push_back(std::move(listed));
    } else if (ByteReader in(listed.file); !catalogue_.empty()) {
      catalogue_.back().line = static_cast<int>(in.varint());
      catalogue_.back().code = in.varint();
    }
  }

  [[gnu::noinline]] void read_notice(Stream& stream, uint64_t number, ByteReader& in) {
    switch (static_cast<Notice>(number)) {
    case Notice::resume:
      return resume(stream, stream.latest_call - in.varint());
    case Notice::fork:
      return stream.stack.share_all(kept_);
    case Notice::restart:
      return restart(stream, in.varint());
    case Notice::piece:
      return add_piece(stream, in.sized());
    case Notice::doubt:
      stream.doubt = static_cast<abi::Doubt>(in.varint());
      return;
    case Notice::lost:
      return read_loss(stream, in);
    case Notice::carried:
      return add_carried(read_carried(in, expansion_));
    case Notice::input:
    case Notice::output:
      return read_transfer(stream, static_cast<Notice>(number) == Notice::input, in);
    case Notice::object:
      return read_object(stream, function_of(stream, in.varint(), PointKind::object), in);
    case Notice::gap:
      return skip_calls(stream, in.varint());
    case Notice::uses:
      return backlog_of(stream).read_uses(in.sized());
    case Notice::repeats:
      return backlog_of(stream).read_repeats(in.sized());
    case Notice::held:
      return read_held(stream, in.sized());
    }
    throw Error("a record gives notice {}, which is not known", number);
  }

  static void skip_calls(Stream& stream, uint64_t calls) {
    stream.latest_call += calls;
    stream.order += 2 * calls; // for their entries and exits
  }

  /// A call comes twice if its thread ended just as it had sent it.
  void read_held(Stream& stream, std::string_view bytes) {
    for (ByteReader all(bytes); !all.rest().empty();) {
      auto [call, in] = read_plain_call(all);
      Stream::Known& known = function_of(stream, call.function);
      if (call.id > stream.latest_call) {
        skip_calls(stream, call.id - stream.latest_call - 1);
        stream.uses_are_in_backlog = true;
        in.bytes(words_in_part(known.samples->rows[abi::exit_probe].own) * sizeof(int64_t));
        read_entry(stream, known, call.line, in);
      }
    }
  }

  BacklogReader backlog_of(Stream& stream) {
    return {batches_, frames_,
            [&](uint64_t number) -> Samples& { return *function_of(stream, number).samples; },
            stream.thread, stream.order};
  }

  [[gnu::always_inline]] static void read_row(ByteReader& in, Stream::Known& known, size_t probe,
                                              int64_t* part, RawRows& rows) {
    if (const Layout& layout = *known.samples->layout; layout.is_plain) {
      read_words(in, {part, words_in_part(rows.own)});
      append(rows.elements, in.bytes(measure_plain_part(layout, probe, part, rows)));
    } else {
      read_values(in, layout.fields[probe], known.slots.data(), part, rows);
    }
  }

  void read_object(Stream& stream, Stream::Known& known, ByteReader& in) {
    Samples& samples = *known.samples;
    const std::vector<Field>& fields = samples.layout->fields[0];
    if (!samples.tallies.empty()) {
      return skip_values(in, fields, known.slots.data());
    }
    RawRows& rows = samples.rows[0];
    const size_t first_element = rows.elements.size();
    read_values(in, fields, known.slots.data(), rows.words.extend(words_in_part(rows.own)), rows);
    const Event call = stream.stack.top() == nullptr ? Event() : stream.stack.top()->event;
    *rows.events.extend(1) = {stream.order++, call.call, call.frame, stream.thread};
    batches_.end_row(rows, words_in_part(rows.own), rows.elements.size() - first_element);
  }

  /// What a test or its framework prints is none of the instrumented code's doing.
  void read_transfer(Stream& stream, bool is_input, ByteReader& in) {
    Transfer transfer{stream.order++, stream.thread, is_input, in.varint(),
                      std::string(in.sized())};
    if (is_input || stream.stack.depth() > 0) {
      batches_.add(std::move(transfer));
    }
    if (!is_input) {
      stream.stack.note_output([&](const Layout& layout) {
        if (std::vector<Tally>& tallies = batches_.samples_of(layout).tallies; !tallies.empty()) {
          tallies[0].note_output();
        }
      });
    }
  }

  void resume(Stream& stream, abi::Call id) {
    if (stream.version != abi::StreamVersion::first && must_wait_for(id)) {
      stream.awaited = id;
    } else {
      bring_to_top(stream, id);
    }
  }

  void restart(Stream& stream, abi::Call latest_call) {
    for (const Stream::Known& known : std::exchange(stream.functions, {})) {
      expansion_.release(2 * sizeof known + known.slots.size() * sizeof(uint64_t));
    }
    stream.pieces.clear();
    stream.doubt.reset();
    stream.latest_call = latest_call;
  }

  void add_piece(Stream& stream, std::string_view piece) {
    expansion_.hold(2, piece.size());
    stream.pieces += piece;
  }

  void read_loss(Stream& stream, ByteReader& in) {
    const std::string_view cause = cause_of(in.varint());
    const uint64_t function = in.varint();
    count_loss(function == 0 ? nullptr : function_of(stream, function - 1).samples->layout, cause);
  }

  void count_loss(const Layout* layout, std::string_view cause) {
    ++losses_[{layout == nullptr ? "" : std::string_view(layout->points[0]->owner), cause}];
  }

  void add_carried(KeptCall kept) {
    const abi::Call id = kept.call.id;
    kept.call.event.frame = frames_.enter(kept.call.layout->points[0].get(), nullptr);
    kept_.add(std::move(kept));
    settle(id, id);
  }

  [[gnu::always_inline]] void read_entry(Stream& stream, Stream::Known& known, uint64_t line,
                                         ByteReader& in) {
    Samples& samples = *known.samples;
    const Layout& layout = *samples.layout;
    if (stream.stack.depth() >= max_depth) {
      stream.stack.set_aside(1, kept_);
    }
    if (!samples.tallies.empty()) {
      return tally_entry(stream, known, in);
    }
    const Frame* frame = frame_of(stream, samples, line);
    if (!samples.last.is_wanted) {
      skip_values(in, layout.fields[0], known.slots.data());
      const Event event{.order = stream.order++, .frame = frame};
      return open(
          stream,
          {.layout = &layout, .id = ++stream.latest_call, .event = event, .is_skipped = true}, {},
          {});
    }
    RawRows& rows = samples.rows[0];
    const size_t first_element = rows.elements.size();
    const std::span row(rows.words.extend(words_in_part(rows.own)), words_in_part(rows.own));
    read_row(in, known, abi::entry_probe, row.data(), rows);
    const std::span<const char> elements = rows.elements.from(first_element);

    Event event{stream.order++, ++stream.latest_call & abi::call_mask, frame, stream.thread};
    if (!layout.objects.empty()) {
      event.objects = due_objects(stream, known, row);
      if (!stream.uses_are_in_backlog) {
        tell_watchers_of_entry(stream, samples, row, event);
      }
    }
    open(stream, {&layout, stream.latest_call, event, 0, rows.has_gaps, false}, row, elements);
    *rows.events.extend(1) = event;
    batches_.end_row(rows, row.size(), elements.size());
  }

  /// The call is still followed, without its values, to know what was lost and who wrote output.
  void tally_entry(Stream& stream, Stream::Known& known, ByteReader& in) {
    const Layout* layout = known.samples->layout;
    known.samples->tallies[0].read(in, known.slots.data(), stream.thread);
    if (stream.doubt == abi::Doubt::interrupted && !layout->objects.empty()) {
      count_loss(layout, in_handler);
    }
    open(stream, {layout, ++stream.latest_call}, {}, {});
  }

  [[gnu::always_inline]] void open(Stream& stream, const OpenCall& call,
                                   std::span<const int64_t> row, std::span<const char> elements) {
    stream.doubt.reset();
    stream.uses_are_in_backlog = false;
    stream.stack.push(call, row, elements);
    if (const size_t held = stream.stack.bytes(); held > stream.most_held) {
      expansion_.hold(held - std::exchange(stream.most_held, held));
    }
  }

  /// With no line, the caller is still in the same call, as when qsort calls back once more.
  const Frame* frame_of(const Stream& stream, Samples& samples, uint64_t relative_line) {
    OpenCall* caller = stream.stack.top();
    if (caller != nullptr && relative_line != 0) {
      caller->line = static_cast<uint32_t>(caller->layout->points[0]->line + relative_line - 1);
    }
    const Frame* outer = caller == nullptr ? nullptr : caller->event.frame;
    const uint32_t line = caller == nullptr ? 0 : caller->line;
    if (samples.last.frame == nullptr || samples.last.caller != outer ||
        samples.last.line != line) {
      const Frame* frame = frames_.enter(samples.rows[0].point.get(), outer, line);
      samples.last = {outer, line, frame, batches_.consumer().wants_call(*frame)};
    }
    return samples.last.frame;
  }

  /// Whether the stack has every outer call that works on an object. Under sampling the runtime
  /// says when it has not, except in the first version, and it cannot tell fibers apart.
  bool knows_outer_calls(Stream& stream, Stream::Known& known) {
    if (stream.doubt == abi::Doubt::interrupted) {
      count_loss(known.samples->layout, in_handler);
    }
    if (!is_sampled_) {
      return !stream.doubt;
    }
    const bool is_unsure = stream.version == abi::StreamVersion::first
                               ? stream.may_lack_calls
                               : has_fibers_ && may_lack_calls_;
    if (++known.calls == abi::unsampled_calls) {
      stream.may_lack_calls = may_lack_calls_ = true;
    }
    return !stream.doubt && !is_unsure;
  }

  /// See Event::objects.
  uint16_t due_objects(Stream& stream, Stream::Known& known, std::span<const int64_t> row) {
    const std::vector<Layout::Object>& objects = known.samples->layout->objects;
    const bool is_sure = knows_outer_calls(stream, known);
    unsigned due = 0;
    for (size_t i = 0; i < objects.size(); ++i) {
      const std::optional<size_t>& address = objects[i].address;
      if (!address || (is_sure && !stream.stack.is_in_use({objects[i].type, row[*address]}))) {
        due |= 1U << i;
      }
    }
    return static_cast<uint16_t>(due);
  }

  static void tell_watchers_of_entry(const Stream& stream, const Samples& samples,
                                     std::span<const int64_t> row, const Event& event) {
    for (size_t i = 0; i < samples.watchers.size(); ++i) {
      const Layout::Object& object = samples.layout->objects[i];
      if (object.address && (event.objects >> i & 1U) != 0) {
        for (ObjectWatcher* watcher : samples.watchers[i]) {
          watcher->applied(static_cast<uint64_t>(row[*object.address]), event,
                           stream.stack.is_in_use({object.type, CallStack::unborn}));
        }
      }
    }
  }

  void read_later(Stream& stream, Stream::Known& known, Record kind, ByteReader& in) {
    Samples& samples = *known.samples;
    const abi::Call id = stream.latest_call - in.varint();
    const uint64_t site = kind == Record::exit ? in.varint() : 0;
    uint64_t probe = kind == Record::exit ? abi::exit_probe : abi::thrown_probe;
    if (kind == Record::inner) {
      probe = in.varint();
      if (probe < abi::first_inner_probe || probe >= samples.rows.size()) {
        throw Error("a record names probe {}, which is not described", probe);
      }
    }
    RawRows& rows = samples.rows[probe];
    const Later later{
        &samples,
        probe,
        rows.words.size(),
        rows.elements.size(),
        {.order = stream.order++, .thread = stream.thread, .site = static_cast<uint16_t>(site)}};
    const OpenCall* call = stream.stack.top();
    if (!samples.tallies.empty()) {
      samples.tallies[probe].read(in, known.slots.data(), stream.thread);
    } else if (call != nullptr && call->is_skipped && call->id == id &&
               call->layout == samples.layout) {
      skip_values(in, samples.layout->fields[probe], known.slots.data());
    } else {
      read_row(in, known, probe, rows.words.extend(words_in_part(rows.own)), rows);
    }
    if (call == nullptr || call->id != id) {
      call = bring_to_top(stream, id);
    }
    if (call == nullptr || call->layout != samples.layout) {
      return wait_for_entry(stream, id, later);
    }
    complete(later, *call, stream.stack.top_words(), stream.stack.top_elements());
    if (kind != Record::inner) {
      if (call->is_kept) {
        kept_.end(id);
      }
      stream.stack.pop();
    }
  }

  /// Null if the call is nowhere to be found.
  [[gnu::noinline]] const OpenCall* bring_to_top(Stream& stream, abi::Call id) {
    const bool is_own = abi::stream_of(id) == abi::stream_of(stream.latest_call);
    if (stream.stack.return_to(id, is_own && kept_.find(id) == nullptr ? max_depth : kept_reach,
                               kept_)) {
      return stream.stack.top();
    }
    const KeptCall* kept = find_kept(id);
    if (kept == nullptr) {
      return nullptr;
    }
    has_fibers_ = has_fibers_ || !kept->is_shared;
    stream.stack.revive(id, kept_);
    return stream.stack.top();
  }

  /// Adds the entry's part to the row.
  [[gnu::always_inline]] void complete(const Later& later, const OpenCall& call,
                                       std::span<const int64_t> words,
                                       std::span<const char> elements) {
    if (!later.samples->tallies.empty()) {
      return;
    }
    RawRows& rows = later.samples->rows[later.probe];
    if (call.is_skipped) {
      rows.words.truncate(later.first_word);
      rows.elements.truncate(later.first_element);
      return;
    }
    append(rows.words, words);
    append(rows.elements, elements);
    rows.has_gaps |= call.has_gaps;
    *rows.events.extend(1) = {later.event.order,  call.event.call,    call.event.frame,
                              later.event.thread, call.event.objects, later.event.site};
    if (later.probe == abi::exit_probe) {
      tell_watchers_of_exit(*later.samples, rows.words.from(later.first_word), rows.events.back());
    }
    batches_.end_row(rows, rows.words.size() - later.first_word,
                     rows.elements.size() - later.first_element);
  }

  static void tell_watchers_of_exit(const Samples& samples, std::span<const int64_t> row,
                                    const Event& event) {
    for (size_t i = 0; i < samples.watchers.size(); ++i) {
      if (const std::optional<size_t>& result = samples.layout->objects[i].result;
          result && *result < samples.rows[abi::exit_probe].own) {
        for (ObjectWatcher* watcher : samples.watchers[i]) {
          watcher->returned(static_cast<uint64_t>(row[*result]), event);
        }
      }
    }
  }

  Stream* origin_of(abi::Call id) const {
    const auto found = origins_.find(abi::stream_of(id));
    return found == origins_.end() ? nullptr : found->second;
  }

  [[gnu::noinline]] void wait_for_entry(const Stream& stream, abi::Call id, const Later& later) {
    RawRows& rows = later.samples->rows[later.probe];
    const std::span<const int64_t> words = rows.words.from(later.first_word);
    const std::span<const char> elements = rows.elements.from(later.first_element);
    Early early{later, {words.begin(), words.end()}, {elements.begin(), elements.end()}};
    rows.words.truncate(later.first_word);
    rows.elements.truncate(later.first_element);
    const Stream* origin = origin_of(id);
    if (stream.version == abi::StreamVersion::first) {
      // Such a trace gives the samples that it always gave.
      count_loss(later.samples->layout, lacks_entry);
    } else if ((origin != nullptr && origin->latest_call >= id) || early_bytes_ > max_early_bytes) {
      complete_early(id, std::move(early));
    } else {
      early_bytes_ += early.bytes();
      early_.emplace(id, std::move(early));
    }
  }

  /// Completes the early samples of the calls from `first` to `last`, whose entries will not come
  /// later than this.
  void settle(abi::Call first, abi::Call last) {
    for (auto each = early_.lower_bound(first); each != early_.end() && each->first <= last;
         each = early_.erase(each)) {
      early_bytes_ -= each->second.bytes();
      complete_early(each->first, std::move(each->second));
    }
  }

  void complete_early(abi::Call id, Early early) {
    Later& later = early.later;
    const Layout& layout = *later.samples->layout;
    RawRows& rows = later.samples->rows[later.probe];
    later.first_word = rows.words.size();
    later.first_element = rows.elements.size();
    append(rows.words, early.words);
    append(rows.elements, early.elements);
    rows.has_gaps = true;
    if (const KeptCall* kept = find_kept(id); kept != nullptr && kept->call.layout == &layout) {
      complete(later, kept->call, kept->words, kept->elements);
      if (later.probe < abi::first_inner_probe) {
        kept_.end(id);
      }
      return;
    }
    count_loss(&layout, lacks_entry);
    static_assert(Presence{} == Presence::missing);
    const Event entry{.call = id & abi::call_mask,
                      .frame = frames_.enter(layout.points[0].get(), nullptr)};
    complete(later, {.event = entry}, std::vector<int64_t>(words_in_part(rows.from_entry)), {});
  }

  RowBatches batches_;
  Expansion& expansion_;
  std::map<uint32_t, Stream> streams_;  ///< by thread
  std::map<uint32_t, Stream*> origins_; ///< by the number that their calls carry
  KeptCalls kept_;
  std::multimap<abi::Call, Early> early_;
  size_t early_bytes_ = 0;
  std::set<uint32_t> deferring_; ///< the threads that wait, or have deferred records
  size_t deferred_bytes_ = 0;
  bool is_flushing_ = false;
  CallTree frames_;

  bool is_sampled_ = false;
  bool may_lack_calls_ = false; ///< in any stream
  bool has_fibers_ = false;

  std::vector<Listed> catalogue_;
  std::map<std::pair<std::string_view, std::string_view>, uint64_t> losses_; ///< signature, cause
};

Decoder::Decoder(RunConsumer& consumer, Expansion& expansion)
    : state_(std::make_unique<State>(consumer, expansion)) {}

Decoder::~Decoder() = default;

void Decoder::set_sampling(uint32_t sampling) {
  state_->set_sampling(sampling);
}

void Decoder::decode(const NextRecords& next) {
  state_->decode(next);
}

void Decoder::decode(Records records) {
  std::optional once(records);
  decode([&] { return std::exchange(once, std::nullopt); });
}

void Decoder::flush() {
  state_->flush();
}

void Decoder::finish(const Run& run) {
  state_->finish(run);
}

void Decoder::continue_with(RunConsumer& consumer) {
  state_->continue_with(consumer);
}

std::string Decoder::entry_of(abi::Call call) {
  const KeptCall* kept = state_->find_kept(call);
  return kept == nullptr ? "" : carry(*kept);
}

KeptCalls Decoder::take_open_calls() {
  return state_->take_open_calls();
}

} // namespace tacit::trace

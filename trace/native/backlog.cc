#include "trace/native/backlog.h"

#include "base/error.h"

namespace tacit::trace {

using namespace base;

namespace {

struct Part {
  int64_t* words;
  size_t cells;

  [[nodiscard]] Presence& presence(size_t cell) const {
    return reinterpret_cast<Presence*>(words + cells)[cell];
  }
  [[nodiscard]] size_t element_bytes(size_t cell, Field field) const {
    return presence(cell) == Presence::present ? static_cast<size_t>(words[cell]) * field.width : 0;
  }
};

void copy_twins(const Twins& twins, Part on_entry, Part on_exit) {
  for (size_t cell = 0; cell < twins.size(); ++cell) {
    if (const std::optional<uint16_t> twin = twins[cell]) {
      on_exit.words[cell] = on_entry.words[*twin];
      on_exit.presence(cell) = on_entry.presence(*twin);
    }
  }
}

/// `in` has those of the sequences without a twin.
void add_exit_elements(const Layout& layout, Part on_entry, std::string_view entry_elements,
                       Part on_exit, ByteReader& in, Buffer<char>& out) {
  for (const uint16_t cell : layout.sequences[abi::exit_probe]) {
    const size_t bytes = on_exit.element_bytes(cell, layout.fields[abi::exit_probe][cell]);
    const std::optional<uint16_t> twin = layout.twins[cell];
    if (!twin || bytes == 0) {
      append(out, in.bytes(bytes));
      continue;
    }
    size_t start = 0;
    for (auto each = layout.sequences[abi::entry_probe].begin(); *each != *twin; ++each) {
      start += on_entry.element_bytes(*each, layout.fields[abi::entry_probe][*each]);
    }
    append(out, entry_elements.substr(start, bytes));
  }
}

} // namespace

std::pair<abi::PlainCall, ByteReader> read_plain_call(ByteReader& in) {
  const auto call = in.fixed<abi::PlainCall>();
  if (call.stride() < sizeof call) {
    throw Error("a call is not valid");
  }
  return {call, ByteReader(in.bytes(call.stride() - sizeof call))};
}

const Frame* BacklogReader::frame_of(Samples& samples, const abi::Use& use) {
  auto& last = samples.last_use;
  if (last.frame == nullptr || last.thread != thread || last.caller != use.caller ||
      last.line != use.line) {
    const Point* outer =
        use.caller == 0 ? nullptr : function_of(use.caller - 1).layout->points[0].get();
    const Frame* caller = outer == nullptr ? nullptr : frames.enter(outer, nullptr);
    const uint32_t line = outer == nullptr || use.line == 0 ? 0 : outer->line + use.line - 1;
    last = {thread, use.caller, use.line,
            frames.enter(samples.layout->points[0].get(), caller, line)};
  }
  return last.frame;
}

void BacklogReader::read_uses(std::string_view bytes) {
  for (ByteReader in(bytes); !in.rest().empty();) {
    const auto use = in.fixed<abi::Use>();
    if (use.kind == abi::Use::Kind::freed) {
      for (HeapWatcher* watcher : batches.heap_watchers()) {
        watcher->freed(use.pointer, use.call, thread);
      }
      continue;
    }
    Samples& samples = function_of(use.function);
    if (use.object >= samples.watchers.size()) {
      throw Error("a record names object {}, which is not described", use.object);
    }
    const Event event{order, use.call & abi::call_mask, frame_of(samples, use), thread};
    for (ObjectWatcher* watcher : samples.watchers[use.object]) {
      if (use.kind == abi::Use::Kind::returned) {
        watcher->returned(use.pointer, event);
      } else {
        watcher->applied(use.pointer, event, use.kind == abi::Use::Kind::applied_within_maker);
      }
    }
  }
}

void BacklogReader::read_repeats(std::string_view bytes) {
  for (ByteReader all(bytes); !all.rest().empty();) {
    auto [call, in] = read_plain_call(all);
    Samples& samples = function_of(call.function);
    const Layout& layout = *samples.layout;
    if (!layout.is_plain || call.count == 0) {
      throw Error("a count of calls is not valid");
    }
    RawRows& entries = samples.rows[abi::entry_probe];
    RawRows& exits = samples.rows[abi::exit_probe];
    const std::span words(exits.words.extend(exits.stride()), exits.stride());
    read_words(in, words);
    const Part on_exit{words.data(), exits.own};
    const Part on_entry{words.data() + words_in_part(exits.own), entries.own};
    copy_twins(layout.twins, on_entry, on_exit);
    const size_t exit_bytes = measure_plain_part(layout, abi::exit_probe, on_exit.words, exits);
    const std::string_view entry_elements =
        in.bytes(measure_plain_part(layout, abi::entry_probe, on_entry.words, exits));
    add_exit_elements(layout, on_entry, entry_elements, on_exit, in, exits.elements);
    append(exits.elements, entry_elements);
    append(entries.words, words.last(entries.stride()));
    append(entries.elements, entry_elements);
    entries.has_gaps |= exits.has_gaps;

    if (samples.lone_frame == nullptr) {
      samples.lone_frame = frames.enter(layout.points[0].get(), nullptr);
    }
    Event event{.order = order, .frame = samples.lone_frame, .thread = thread, .objects = call.due};
    *entries.events.extend(1) = event;
    event.site = call.site;
    *exits.events.extend(1) = event;
    batches.end_call(entries, entry_elements.size(), exits, exit_bytes + entry_elements.size(),
                     call.count);
  }
}

} // namespace tacit::trace

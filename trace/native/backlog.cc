#include "trace/native/backlog.h"

#include "base/error.h"

namespace tacit::trace {

using namespace base;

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
    int64_t* exit_part = exits.words.extend(exits.stride());
    const std::span entry_part(exit_part + words_in_part(exits.own), entries.stride());
    const size_t exit_bytes = read_plain_part(in, layout, abi::exit_probe, exit_part, exits);
    const std::string_view on_entry =
        in.bytes(read_plain_part(in, layout, abi::entry_probe, entry_part.data(), exits));
    append(exits.elements, in.bytes(exit_bytes));
    append(exits.elements, on_entry);
    append(entries.words, entry_part);
    append(entries.elements, on_entry);
    entries.has_gaps |= exits.has_gaps;

    if (samples.lone_frame == nullptr) {
      samples.lone_frame = frames.enter(layout.points[0].get(), nullptr);
    }
    Event event{.order = order, .frame = samples.lone_frame, .thread = thread, .objects = call.due};
    *entries.events.extend(1) = event;
    event.site = call.site;
    *exits.events.extend(1) = event;
    batches.end_call(entries, on_entry.size(), exits, exit_bytes + on_entry.size(), call.count);
  }
}

} // namespace tacit::trace

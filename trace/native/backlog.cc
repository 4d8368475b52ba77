#include "trace/native/backlog.h"

#include "base/error.h"

namespace tacit::trace {

using namespace base;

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
  RawRows entry;
  for (ByteReader all(bytes); !all.rest().empty();) {
    const auto call = all.fixed<abi::RepeatedCall>();
    ByteReader in(all.bytes(call.bytes - sizeof call));
    Samples& samples = function_of(call.function);
    const Layout& layout = *samples.layout;
    if (!layout.is_plain() || call.count == 0) {
      throw Error("a count of calls is not valid");
    }
    entry.words.truncate(0);
    entry.elements.truncate(0);
    read_plain_row(in, layout, abi::entry_probe,
                   entry.words.extend(words_for(layout.fields[0].size())), entry);
    const Frame* frame = frames.enter(layout.points[0].get(), nullptr);
    for (const size_t probe : {abi::entry_probe, abi::exit_probe}) {
      RawRows& rows = samples.rows[probe];
      const size_t first_element = rows.elements.size();
      if (probe == abi::exit_probe) {
        read_plain_row(in, layout, probe, rows.words.extend(words_for(rows.own)), rows);
      }
      append(rows.words, entry.words.from(0));
      append(rows.elements, entry.elements.from(0));
      rows.has_gaps |= entry.has_gaps;
      *rows.events.extend(1) = {.order = order,
                                .frame = frame,
                                .thread = thread,
                                .objects = call.due,
                                .site = probe == abi::exit_probe ? call.site : uint16_t{0}};
      batches.end_row(rows, rows.stride(), rows.elements.size() - first_element, call.count);
    }
  }
}

} // namespace tacit::trace

#include "analysis/call_order.h"

#include "abi/probes.h"
#include "base/text.h"
#include "spec/logic/call_truths.h"

#include <algorithm>
#include <cassert>
#include <ranges>

namespace tacit::analysis {

using namespace trace;

namespace {

constexpr size_t max_lives = size_t{1} << 17U;
constexpr size_t max_deferred_calls = 4096;

/// An integer handle is followed as if it were this address, which is never null.
uint64_t address_for(uint64_t integer) {
  return (base::mix_hash(1, integer) & abi::address_mask) | 1U;
}

bool is_from_own_file(const Event& event) {
  const Frame* caller = event.frame == nullptr ? nullptr : event.frame->caller;
  return caller != nullptr && caller->entry->file == event.frame->entry->file &&
         function_name(caller->entry->owner) != "main";
}

/// `this` and references have no such bit, so there it goes by the fields that the body touches.
bool follows_pointer(const Point& entry, const ObjectUse& use) {
  return std::ranges::any_of(entry.variables, [&](const Variable& each) {
    const bool is_a_part = each.origin == use.origin &&
                           (use.origin == Origin::member || each.path.root() == use.address.root());
    return each.path == use.address ? (each.touches & is_followed) != 0
                                    : is_a_part && (each.touches & (read_here | written_here)) != 0;
  });
}

} // namespace

ObjectWatcher& CallOrders::watcher_for(const Point& entry, const ObjectUse& use) {
  Type& type = types_[use.type];
  if (type.point == nullptr) {
    type.point = share({.kind = PointKind::order,
                        .owner = use.type,
                        .variables = variables_across_calls(PointKind::order),
                        .footprint = {entry.footprint.is_known}});
  }
  std::string name(function_name(entry.owner));
  name.erase(0, name.starts_with(use.type + "::") ? use.type.size() + 2 : 0);
  for (size_t at = 0; (at = name.find(call_separator, at)) != std::string::npos;) {
    name.erase(++at, 1);
  }
  const bool is_member = use.origin == Origin::member;
  Watcher& watcher = watchers_.emplace_back();
  watcher.type = &type;
  watcher.heap = &heap_;
  watcher.name = name;
  watcher.begins_life = is_member && use.on_exit && !use.on_entry;
  watcher.ends_life = is_member && name.starts_with('~');
  watcher.fates.takes_an_object = std::ranges::any_of(entry.objects, [](const ObjectView& view) {
    return view.type != nullptr && !view.always_due;
  });
  type.is_handle = type.is_handle && use.is_handle;
  watcher.is_handle = use.is_handle;
  watcher.follows_pointer = follows_pointer(entry, use);
  watcher.integer_bits = std::min<uint8_t>(use.bits, 64);
  watcher.is_stored = use.origin == Origin::result && !use.is_handle && !use.on_exit;
  return watcher;
}

bool CallOrders::is_handle(const std::string& type) const {
  const auto found = types_.find(type);
  return found != types_.end() && found->second.is_handle;
}

std::optional<uint8_t> CallOrders::Type::number_for(const std::string& name) {
  const auto number = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  has_too_many = has_too_many || number == end_number;
  if (has_too_many) {
    return std::nullopt;
  }
  if (number == names.size()) {
    names.push_back(name);
  }
  return static_cast<uint8_t>(number);
}

std::string CallOrders::Type::names_in(const Life& life) const {
  std::string text;
  for (const unsigned char each : life.history) {
    assert(each < names.size() && "a history holds only functions that have a number");
    text.append(text.empty() ? "" : call_separator).append(names[each]);
  }
  return text;
}

void CallOrders::Type::add_sample(std::string_view call, std::string_view before,
                                  const Event& event, uint64_t subject) {
  subjects.push_back(subject);
  samples.columns[0].add_text(call);
  samples.columns[1].add_text(before);
  samples.events.push_back(event);
}

void CallOrders::Type::note_user(uint64_t pointer, uint32_t thread) {
  const uint64_t address = pointer & abi::address_mask;
  if (const auto known = users.find(address); known != users.end()) {
    known->second = known->second == thread ? known->second : std::nullopt;
  } else if (is_handle && users.size() < max_lives) {
    users.emplace(address, thread);
  }
}

bool CallOrders::Type::is_seen_in_part(uint64_t pointer) const {
  if (!is_handle || pointer == 0) {
    return false;
  }
  const auto known = users.find(pointer & abi::address_mask);
  return known == users.end() || !known->second;
}

Block CallOrders::Type::sure_samples() const {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < subjects.size(); ++row) {
    if (!is_seen_in_part(subjects[row])) {
      rows.push_back(row);
    }
  }
  return select_rows(samples, rows);
}

void CallOrders::Type::add_if_new(size_t number, const Life& life, const Event& event) {
  if (life.may_be_shared || is_seen_in_part(life.pointer)) {
    return;
  }
  Facts& known = facts[number];
  known.earlier.resize(names.size());
  Functions earlier = ~Functions();
  bool has_news = false;
  const auto learn = [&](Functions& seen, const Functions& more) {
    has_news = has_news || (more & ~seen).any();
    seen |= more;
  };
  for (const unsigned char function : life.history) {
    learn(known.earlier[function], earlier.reset(function));
  }
  learn(known.absent, earlier);
  learn(known.previous,
        Functions().set(life.history.empty() ? end_number
                                             : static_cast<unsigned char>(life.history[0])));
  if (has_news) {
    add_sample(number == end_number ? end_of_life : names[number], names_in(life), event,
               life.pointer);
  }
}

CallOrders::Life* CallOrders::Type::life_of(uint64_t pointer, uint32_t thread, bool must_exist) {
  const uint64_t key = (pointer & abi::address_mask) | uint64_t{thread} << abi::address_bits;
  if ((pointer & abi::address_mask) == 0 || has_too_many) {
    return nullptr;
  }
  if (latest.first != key) {
    if ((must_exist || lives.size() == max_lives) && !lives.contains(key)) {
      return nullptr;
    }
    latest = {key, &lives[key]};
  }
  Life& life = *latest.second;
  const bool is_allocated_again =
      life.pointer != pointer && allocation_of(pointer) != abi::freed_allocation;
  if (is_allocated_again) {
    if (!life.history.empty() && !life.needs_no_end) {
      add_if_new(end_number, life, life.last);
    }
    life = {.pointer = pointer};
  }
  return &life;
}

void CallOrders::Type::apply_deferred(uint32_t thread, uint64_t made, uint64_t maker_call) {
  const auto calls = deferred.extract(thread);
  for (const DeferredCall& call : calls ? calls.mapped() : std::span<const DeferredCall>()) {
    if (call.pointer != made || call.event.call < maker_call) {
      call.watcher->apply(call.pointer, call.event, /*needs_history=*/true);
    }
  }
}

void CallOrders::Type::end_lives(const HandedObjects& heap) {
  boost::unordered_flat_map<uint64_t, const Life*> latest_by_pointer;
  std::vector<Life*> alive;
  for (auto& [key, life] : lives) {
    // A handle may be released in another test, and a process that is cut short owes nothing.
    const bool may_go_on = is_handle && !heap.is_whole(life.last.thread);
    if (!life.history.empty() && !may_go_on && !life.needs_no_end) {
      alive.push_back(&life);
      const Life*& last = latest_by_pointer[life.pointer];
      last = last == nullptr || last->last.order < life.last.order ? &life : last;
    }
  }
  std::erase_if(alive, [&](const Life* life) { // another thread has gone on with it
    return life->history.find(latest_by_pointer[life->pointer]->history[0]) == std::string::npos;
  });
  std::ranges::sort(alive, {},
                    [](const Life* each) { return std::pair(each->last.order, each->history); });
  for (Life* life : alive) {
    life->last.order = UINT64_MAX;
    add_if_new(end_number, *life, life->last);
  }
}

/// Null for 0 and for an integer with its highest bit set, which is how makers fail.
uint64_t CallOrders::Watcher::pointer_for(uint64_t value) const {
  if (integer_bits == 0) {
    return value;
  }
  const uint64_t highest = uint64_t{1} << (integer_bits - 1U);
  const uint64_t rest = value & (highest - 1);
  return (value & highest) != 0 || rest == 0 ? 0 : address_for(rest);
}

void CallOrders::Watcher::advance(Life& life, const Event& event) {
  number = number ? number : type->number_for(name);
  if (!number) {
    return;
  }
  const auto own = static_cast<char>(*number);
  const bool repeats = life.history.starts_with(own);
  life.last = event;
  if (repeats && life.is_repeating) {
    return;
  }
  life.is_repeating = repeats;
  if (!life.history.empty()) {
    type->followed.set(static_cast<unsigned char>(life.history[0]));
  }
  type->add_if_new(*number, life, event);
  std::erase(life.history, own);
  life.history.insert(0, 1, own);
  if (ends_life) {
    type->add_if_new(end_number, life, event);
    life = {};
  }
}

void CallOrders::Watcher::apply(uint64_t pointer, const Event& event, bool needs_history) {
  Life* life = type->life_of(pointer, event.thread, /*must_exist=*/needs_history);
  if (life == nullptr || (needs_history && life->history.empty())) {
    return;
  }
  if (allocation_of(pointer) == abi::freed_allocation && follows_pointer &&
      !life->history.empty() && !std::exchange(got_freed_object, true)) {
    type->add_sample(
        name, std::string(spec::freed_note).append(call_separator) + type->names_in(*life), event);
  }
  if (begins_life && !life->history.empty()) {
    type->add_if_new(end_number, *life, life->last);
    life->history.clear();
  }
  advance(*life, event);
}

void CallOrders::Watcher::applied(uint64_t value, const Event& event, bool is_within_maker) {
  is_public = is_public || (event.frame != nullptr && event.frame->caller == nullptr);
  type->note_user(pointer_for(value), event.thread);
  if (is_handle && is_within_maker) {
    std::vector<DeferredCall>& calls = type->deferred[event.thread];
    calls.push_back({this, pointer_for(value), event});
    if (calls.size() == max_deferred_calls) {
      type->apply_deferred(event.thread);
    }
    return;
  }
  if (!type->deferred.empty()) {
    type->apply_deferred(event.thread);
  }
  // A value that no function handed out is not a handle.
  apply(pointer_for(value), event, /*needs_history=*/is_handle || is_within_maker);
}

// A library that keeps a table or a pool hands out the same handle for one object after another.
// A getter does so too, for the same object. So the handle is taken for new only if its last call
// is one that nothing has ever followed.
void CallOrders::Watcher::hand_out_handle(uint64_t pointer, const Event& event) {
  type->apply_deferred(event.thread, pointer, event.call);
  Life* life = type->life_of(pointer, event.thread);
  if (life == nullptr) {
    return;
  }
  const bool is_from_callee = life->maker_call > event.call;
  if (!life->history.empty() && !is_from_callee) {
    const auto last = static_cast<uint8_t>(life->history[0]);
    if (life->history.size() == 1 || type->followed[last]) {
      life->may_be_shared =
          life->may_be_shared || (number && life->history.ends_with(static_cast<char>(*number)));
      return;
    }
    if (type->reuses.emplace(last, this).second) {
      type->add_sample(spec::reused_note, type->names[last] + std::string(call_separator) + name,
                       event, pointer);
    }
  }
  // The library may release a handle that it made for itself by a private way.
  *life = {.pointer = pointer, .maker_call = event.call, .needs_no_end = is_from_own_file(event)};
  advance(*life, event);
}

void CallOrders::Watcher::returned(uint64_t value, const Event& event) {
  is_public = is_public || (event.frame != nullptr && event.frame->caller == nullptr);
  const uint64_t pointer = pointer_for(value);
  if (allocation_of(pointer) == abi::freed_allocation) {
    return;
  }
  type->note_user(pointer, event.thread);
  heap->handed_out(fates, pointer, event);
  if (is_handle) {
    hand_out_handle(pointer, event);
  } else if (Life* life = is_stored ? nullptr : type->life_of(pointer, event.thread);
             life != nullptr && life->history.empty()) {
    advance(*life, event);
  }
}

void CallOrders::Watcher::add_notes() const {
  if (is_public) {
    type->add_sample(spec::public_note, name, {});
  }
  // An object that stayed and is not known to be lost may be the library's own.
  if (fates.first_leak) {
    Event event = *fates.first_leak;
    event.order = UINT64_MAX;
    type->add_sample(spec::leak_note, name, event);
  } else if (fates.were_left) {
    type->add_sample(spec::kept_note, name, {});
  } else if (fates.were_freed) {
    type->add_sample(spec::freed_note, name, {});
  }
}

void CallOrders::note_fields() {
  for (const auto& [note, event] : fields_.notes()) {
    if (const auto type = types_.find(note.type); type != types_.end()) {
      type->second.add_sample(note.function,
                              std::string(note.kind).append(call_separator) + note.field, event);
    }
  }
}

void CallOrders::finish(const Run& run, RunConsumer& consumer) {
  const bool ran_to_its_end = run.incomplete.empty() && (run.ending == abi::Ending::exited ||
                                                         run.ending == abi::Ending::returned);
  // A program that gives up need not clean up.
  if (ran_to_its_end && run.code == 0) {
    heap_.note_leaks();
  }
  for (Type& type : types_ | std::views::values) {
    while (!type.deferred.empty()) {
      type.apply_deferred(type.deferred.begin()->first);
    }
    if (ran_to_its_end) {
      type.end_lives(heap_);
    }
  }
  // A report shows the first sample that breaks a rule. That is to be of the earliest leak, and of
  // the function that the program itself called.
  std::vector<const Watcher*> sorted;
  sorted.reserve(watchers_.size());
  for (const Watcher& each : watchers_) {
    sorted.push_back(&each);
  }
  std::ranges::sort(sorted, {}, [](const Watcher* each) {
    return std::tuple(!each->fates.leaked_to_caller, each->fates.first_leak.value_or(Event()).order,
                      std::string_view(each->name));
  });
  std::ranges::for_each(sorted, &Watcher::add_notes);
  note_fields();
  for (const Type& type : types_ | std::views::values) {
    if (const Block samples = type.sure_samples();
        run.sampling == 1 && !type.has_too_many && samples.rows() > 0) {
      consumer.add(type.point, samples);
    }
  }
}

} // namespace tacit::analysis

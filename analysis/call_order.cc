#include "analysis/call_order.h"

#include <algorithm>

namespace tacit::analysis {

using namespace trace;

namespace {

constexpr size_t max_lives = size_t{1} << 17U;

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
  Verb& verb = verbs_.emplace_back();
  verb.type = &type;
  verb.name = name;
  verb.begins_life = is_member && use.on_exit && !use.on_entry;
  verb.ends_life = is_member && name.starts_with('~');
  return verb;
}

std::optional<uint8_t> CallOrders::number_for(Type& type, const std::string& name) {
  const auto number = static_cast<size_t>(std::ranges::find(type.names, name) - type.names.begin());
  type.has_too_many = type.has_too_many || number == end_number;
  if (type.has_too_many) {
    return std::nullopt;
  }
  if (number == type.names.size()) {
    type.names.push_back(name);
  }
  return static_cast<uint8_t>(number);
}

void CallOrders::note(Type& type, size_t number, const Life& life, const Event& event) {
  Facts& facts = type.facts[number];
  facts.earlier.resize(type.names.size());
  Functions earlier = ~Functions();
  bool has_news = false;
  const auto learn = [&](Functions& known, const Functions& more) {
    has_news = has_news || (more & ~known).any();
    known |= more;
  };
  for (const unsigned char function : life.history) {
    learn(facts.earlier[function], earlier.reset(function));
  }
  learn(facts.absent, earlier);
  learn(facts.previous,
        Functions().set(life.history.empty() ? end_number
                                             : static_cast<unsigned char>(life.history[0])));
  if (!has_news) {
    return;
  }
  std::string before;
  for (const unsigned char each : life.history) {
    before.append(before.empty() ? "" : call_separator).append(type.names[each]);
  }
  type.samples.columns[0].add_text(number == end_number ? end_of_life : type.names[number]);
  type.samples.columns[1].add_text(before);
  type.samples.events.push_back(event);
}

CallOrders::Life* CallOrders::life_of(Type& type, uint64_t pointer, const Event& event) {
  const uint64_t key = (pointer & abi::address_mask) | uint64_t{event.thread} << abi::address_bits;
  if ((pointer & abi::address_mask) == 0 || type.has_too_many) {
    return nullptr;
  }
  if (type.latest.first != key) {
    if (type.lives.size() == max_lives && !type.lives.contains(key)) {
      return nullptr;
    }
    type.latest = {key, &type.lives[key]};
  }
  Life& life = *type.latest.second;
  if (life.pointer != pointer) { // the address has been allocated again
    if (!life.history.empty()) {
      note(type, end_number, life, life.last);
    }
    life = {.pointer = pointer};
  }
  return &life;
}

void CallOrders::advance(Verb& verb, Life& life, const Event& event) {
  verb.number = verb.number ? verb.number : number_for(*verb.type, verb.name);
  if (!verb.number) {
    return;
  }
  const auto number = static_cast<char>(*verb.number);
  const bool repeats = life.history.starts_with(number);
  life.last = event;
  if (repeats && life.is_repeating) {
    return;
  }
  life.is_repeating = repeats;
  note(*verb.type, *verb.number, life, event);
  std::erase(life.history, number);
  life.history.insert(0, 1, number);
  if (verb.ends_life) {
    note(*verb.type, end_number, life, event);
    life = {};
  }
}

void CallOrders::Verb::applied(uint64_t pointer, const Event& event, bool is_within_maker) {
  Life* life = life_of(*type, pointer, event);
  if (life == nullptr || (is_within_maker && life->history.empty())) {
    return;
  }
  if (begins_life && !life->history.empty()) {
    note(*type, end_number, *life, life->last);
    life->history.clear();
  }
  advance(*this, *life, event);
}

void CallOrders::Verb::returned(uint64_t pointer, const Event& event) {
  if (Life* life = life_of(*type, pointer, event); life != nullptr && life->history.empty()) {
    advance(*this, *life, event);
  }
}

void CallOrders::finish(const Run& run, RunConsumer& consumer) {
  const bool ran_to_its_end = run.incomplete.empty() && (run.ending == abi::Ending::exited ||
                                                         run.ending == abi::Ending::returned);
  for (auto& [name, type] : types_) {
    std::vector<Life*> alive;
    for (auto& [key, life] : type.lives) {
      if (ran_to_its_end && !life.history.empty()) {
        alive.push_back(&life);
      }
    }
    std::ranges::sort(alive, {},
                      [](const Life* each) { return std::pair(each->last.order, each->history); });
    for (Life* life : alive) {
      life->last.order = UINT64_MAX;
      note(type, end_number, *life, life->last);
    }
    if (run.sampling == 1 && !type.has_too_many && type.samples.rows() > 0) {
      consumer.add(type.point, type.samples);
    }
  }
}

} // namespace tacit::analysis

#include "compare/engine/facts.h"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <cstring>
#include <deque>
#include <queue>

namespace tacit::compare {
namespace {

constexpr size_t most_in_memory = size_t{1} << 17U;
constexpr size_t bytes_read_at_once = 128 * sizeof(Fact);

bool precedes(const Fact& a, const Fact& b) {
  return a.key != b.key ? a.key < b.key : a.value != b.value ? a.value < b.value : a.side < b.side;
}

/// Returns false if they are not the same fact.
bool absorb(Fact& into, const Fact& more) {
  if (into.count == 0 || into.key != more.key || into.value != more.value ||
      into.side != more.side) {
    return false;
  }
  into.count += more.count;
  into.begun = more.first < into.first ? more.begun : into.begun;
  into.first = std::min(into.first, more.first);
  into.last = std::max(into.last, more.last);
  return true;
}

class Cursor {
public:
  Cursor(const base::Spool& spool, size_t begin, size_t end)
      : spool_(&spool), next_(begin), end_(end) {}

  bool advance() {
    if (used_ == bytes_.size()) {
      bytes_ = spool_->read(next_, std::min(bytes_read_at_once, end_ - next_));
      next_ += bytes_.size();
      used_ = 0;
    }
    if (!bytes_.empty()) {
      std::memcpy(&fact, &bytes_[std::exchange(used_, used_ + sizeof fact)], sizeof fact);
    }
    return !bytes_.empty();
  }

  Fact fact;

private:
  const base::Spool* spool_;
  size_t next_;
  size_t end_;
  std::string bytes_;
  size_t used_ = 0;
};

} // namespace

void FactTable::add(const Fact& fact) {
  SideFacts& side_facts = sides_[static_cast<size_t>(fact.side)];
  Fact& recent = side_facts.recent[(fact.key ^ fact.value) % side_facts.recent.size()];
  if (absorb(recent, fact)) {
    return;
  }
  if (recent.count > 0) {
    side_facts.unsorted.push_back(recent);
  }
  recent = fact;
  if (side_facts.unsorted.size() == most_in_memory) {
    side_facts.spill();
  }
}

void FactTable::SideFacts::spill() {
  boost::sort::spreadsort::integer_sort(
      unsorted.begin(), unsorted.end(),
      [](const Fact& each, unsigned shift) { return each.key >> shift; },
      [](const Fact& a, const Fact& b) { return precedes(a, b); });
  for (size_t i = 0; i < unsorted.size();) {
    Fact fact = unsorted[i++];
    while (i < unsorted.size() && absorb(fact, unsorted[i])) {
      ++i;
    }
    spool.append({reinterpret_cast<const char*>(&fact), sizeof fact});
  }
  ends.push_back(spool.size());
  unsorted.clear();
}

void FactTable::visit(const std::function<void(const Fact&)>& each) {
  const auto is_later = [](const Cursor* a, const Cursor* b) { return precedes(b->fact, a->fact); };
  std::priority_queue<Cursor*, std::vector<Cursor*>, decltype(is_later)> next;
  std::deque<Cursor> cursors;
  for (SideFacts& side_facts : sides_) {
    std::ranges::copy_if(std::exchange(side_facts.recent, {}),
                         std::back_inserter(side_facts.unsorted), &Fact::count);
    side_facts.spill();
    for (size_t begin = 0; const size_t end : side_facts.ends) {
      if (Cursor& cursor = cursors.emplace_back(side_facts.spool, std::exchange(begin, end), end);
          cursor.advance()) {
        next.push(&cursor);
      }
    }
  }
  Fact fact;
  while (!next.empty()) {
    Cursor* cursor = next.top();
    next.pop();
    if (!absorb(fact, cursor->fact)) {
      if (fact.count > 0) {
        each(fact);
      }
      fact = cursor->fact;
    }
    if (cursor->advance()) {
      next.push(cursor);
    }
  }
  if (fact.count > 0) {
    each(fact);
  }
}

} // namespace tacit::compare

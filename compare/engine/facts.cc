#include "compare/engine/facts.h"

#include <algorithm>
#include <cstring>
#include <queue>

namespace tacit::compare {
namespace {

constexpr size_t most_in_memory = size_t{1} << 18U;
constexpr size_t bytes_read_at_once = 256 * sizeof(Fact);

auto rank_of(const Fact& fact) {
  return std::tie(fact.key, fact.value, fact.side);
}

/// Returns false if they are not the same fact.
bool absorb(Fact& into, const Fact& more) {
  if (into.count == 0 || rank_of(into) != rank_of(more)) {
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
  Fact& recent = recent_[(fact.key ^ fact.value) % recent_.size()];
  if (absorb(recent, fact)) {
    return;
  }
  if (recent.count > 0) {
    unsorted_.push_back(recent);
  }
  recent = fact;
  if (unsorted_.size() == most_in_memory) {
    spill();
  }
}

void FactTable::spill() {
  std::ranges::sort(unsorted_, {}, rank_of);
  for (size_t i = 0; i < unsorted_.size();) {
    Fact fact = unsorted_[i++];
    while (i < unsorted_.size() && absorb(fact, unsorted_[i])) {
      ++i;
    }
    spool_.append({reinterpret_cast<const char*>(&fact), sizeof fact});
  }
  ends_.push_back(spool_.size());
  unsorted_.clear();
}

void FactTable::visit(const std::function<void(const Fact&)>& each) {
  std::ranges::copy_if(std::exchange(recent_, {}), std::back_inserter(unsorted_), &Fact::count);
  spill();
  std::vector<Cursor> cursors;
  cursors.reserve(ends_.size());
  const auto is_later = [](const Cursor* a, const Cursor* b) {
    return rank_of(a->fact) > rank_of(b->fact);
  };
  std::priority_queue<Cursor*, std::vector<Cursor*>, decltype(is_later)> next;
  for (size_t begin = 0; const size_t end : ends_) {
    if (Cursor& cursor = cursors.emplace_back(spool_, std::exchange(begin, end), end);
        cursor.advance()) {
      next.push(&cursor);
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

#include "cli/commands/workload.h"

#include "base/text.h"
#include "cli/commands/console.h"
#include "spec/match/templates.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace tacit::cli {

using namespace base;
using namespace trace;

namespace {

/// Cost is counted in values, and a sample itself costs as much as this many.
constexpr uint64_t cost_of_sample = 8;
constexpr uint64_t cost_of_sequence = 8;
/// Some seconds of work. When the output is a log, which shows no progress, the note comes after a
/// minute or so.
constexpr uint64_t long_work = 200'000'000;
constexpr uint64_t very_long_work = 20 * long_work;

/// The instances of a template count together, under a glob that `exclude-function` takes.
std::string pattern_for(const Point& point) {
  const std::string general = spec::template_of(point.owner);
  return std::string(function_name(general.empty() ? point.owner : general));
}

uint64_t cost_of(const Point& point) {
  uint64_t cost = cost_of_sample;
  for (const Variable& variable : point.variables) {
    cost += variable.is_omitted ? 0 : variable.is_sequence() ? cost_of_sequence : 1;
  }
  return cost;
}

} // namespace

class Workload::Counter : public RunConsumer {
public:
  Counter(std::unique_ptr<RunConsumer> next, Workload& workload)
      : next_(std::move(next)), workload_(workload) {}

  void add(const PointPtr& point, const Block& block) override {
    next_->add(point, block);
    if (!is_shared(point->kind)) {
      workload_.count(point, block);
    }
  }
  [[nodiscard]] Delivery delivery() const override { return next_->delivery(); }
  [[nodiscard]] size_t calls_in_full(const Point& exit) const override {
    return next_->calls_in_full(exit);
  }
  std::optional<Distinctions> distinctions(const PointPtr& point) override {
    return next_->distinctions(point);
  }
  bool wants(const PointPtr& shared) override { return next_->wants(shared); }
  const std::vector<size_t>* columns_read(const PointPtr& point) override {
    return next_->columns_read(point);
  }
  void caught_up(std::span<const Transfer> transfers) override { next_->caught_up(transfers); }
  std::vector<ObjectWatcher*> watchers(const Point& entry, const ObjectUse& use) override {
    return next_->watchers(entry, use);
  }
  void finish(const Run& run) override {
    next_->finish(run);
    const std::scoped_lock lock(workload_.mutex_);
    ++workload_.runs_;
  }

private:
  std::unique_ptr<RunConsumer> next_;
  Workload& workload_;
};

MakeConsumer Workload::counting(const MakeConsumer& make_consumer) {
  return [this, make_consumer] { return std::make_unique<Counter>(make_consumer(), *this); };
}

void Workload::count(const PointPtr& point, const Block& block) {
  const uint64_t samples = block.samples();
  const std::scoped_lock lock(mutex_);
  calls_ += is_among(point->kind, {PointKind::entry, PointKind::table}) ? samples : 0;
  if (is_in_function(point->kind)) {
    Share& share = shares_[point.get()];
    if (share.point == nullptr) {
      share = {point, 0, cost_of(*point)};
    }
    share.cost += samples * share.each;
    cost_ += samples * share.each;
  }
  progress_->print([&] {
    const std::vector<Share> shares = dominant();
    if (!shares.empty()) {
      return fmt::format("exclude-function or --sample would speed up {}", describe(shares));
    }
    return activity_.empty() ? ""
                             : fmt::format("{}: {}, {}", activity_, count_of(runs_, "run"),
                                           count_of(calls_, "call"));
  });
  if (!progress_->is_shown() && cost_ >= very_long_work && !std::exchange(has_warned_, true) &&
      !dominant().empty()) {
    note("note: so far, " + advise(dominant()));
  }
}

std::vector<Workload::Share> Workload::dominant() const {
  constexpr size_t few = 5;
  if (cost_ < long_work) {
    return {};
  }
  std::map<std::string, Share> by_name;
  for (const auto& [point, share] : shares_) {
    by_name.try_emplace(pattern_for(*point), Share{share.point}).first->second.cost += share.cost;
  }
  std::vector<Share> shares;
  shares.reserve(by_name.size());
  for (const auto& [name, share] : by_name) {
    shares.push_back(share);
  }
  std::ranges::stable_sort(shares, std::greater(), &Share::cost);
  shares.resize(std::min(shares.size(), few));
  std::erase_if(shares, [&](const Share& each) { return each.cost < cost_ / 20; });
  uint64_t together = 0;
  for (const Share& share : shares) {
    together += share.cost;
  }
  return 2 * together >= cost_ ? shares : std::vector<Share>();
}

std::string Workload::describe(const std::vector<Share>& shares) const {
  std::vector<std::string> parts(shares.size());
  std::ranges::transform(shares, parts.begin(), [&](const Share& each) {
    return fmt::format("{} ({}%)", printable(pattern_for(*each.point)), 100 * each.cost / cost_);
  });
  return join(parts, ", ");
}

std::string Workload::advise(const std::vector<Share>& shares) const {
  std::string text = fmt::format("of the work on {}, most is in {}. To save it, record with "
                                 "--sample 100, or add to tacit.conf:",
                                 count_of(calls_, "call"), describe(shares));
  for (const Share& share : shares) {
    text += "\n  exclude-function = " + printable(pattern_for(*share.point));
  }
  return text;
}

void Workload::finish() {
  progress_.reset();
  if (const std::vector<Share> shares = dominant(); !shares.empty()) {
    note("note: " + advise(shares));
  }
}

void read_with_progress(const Sources& sources, const MakeConsumer& make_consumer) {
  constexpr size_t max_notes = 3;
  for (const std::string& message : sources.unfinished() | std::views::take(max_notes)) {
    note("note: " + message);
  }
  Workload workload("reading " + count_of(sources.size(), "file"));
  sources.read_all(workload.counting(make_consumer));
  workload.finish();
  for (const std::string& remark : sources.remarks()) {
    note("note: " + remark);
  }
}

} // namespace tacit::cli

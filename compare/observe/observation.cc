#include "compare/observe/observation.h"

#include "base/compression.h"
#include "base/text.h"

#include <fmt/core.h>

#include <numeric>
#include <utility>

namespace tacit::compare {

using namespace base;

namespace {

using abi::Event;
using abi::EventKind;

struct SourceDigests {
  uint64_t tests = 0;
  uint64_t programs = 0;
};

std::string without_folder(std::string text, const std::filesystem::path& folder) {
  const std::string prefix = folder.string() + "/";
  for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;) {
    text.erase(at, prefix.size());
  }
  return text;
}

/// A test may have overwritten its log. Values only explain a verdict, so it can do without one.
bool is_well_formed_value(const Event& value) {
  constexpr uint64_t max_offset = uint64_t{1} << 21U;
  const uint64_t width = value.third >> 2U;
  return value.number < static_cast<uint32_t>(abi::ValueKind::text) ||
         (value.number <= static_cast<uint32_t>(abi::ValueKind::bytes) &&
          value.second <= max_offset && width > 0 && width <= max_offset);
}

/// Reads the catalogues that processes have left, each once.
class Catalogues {
public:
  Catalogues(std::filesystem::path folder, std::filesystem::path checkout, trace::Entities& all)
      : folder_(std::move(folder)), checkout_(std::move(checkout)), all_(all) {}

  /// Returns the roles of its files.
  const std::map<std::string, abi::Role>& add(uint64_t hash) {
    constexpr size_t max_bytes = size_t{1} << 30U;
    const auto [place, is_new] = roles_.try_emplace(hash);
    if (is_new) {
      const std::string bytes =
          decompress(read_file(folder_ / fmt::format("{}.catalogue", hash)), max_bytes);
      trace::Entities own;
      trace::decode_entities(bytes, own);
      trace::decode_entities(bytes, all_);
      place->second = std::move(own.files);
    }
    return place->second;
  }

  SourceDigests digest(const std::map<std::string, abi::Role>& files) {
    SourceDigests digests;
    for (const auto& [file, role] : files) {
      if (role == abi::Role::library) {
        continue;
      }
      const auto [place, is_new] = digests_.try_emplace(file);
      place->second = is_new ? digest_of_file(checkout_ / file) : place->second;
      (role == abi::Role::test ? digests.tests : digests.programs) += place->second;
    }
    return digests;
  }

private:
  std::filesystem::path folder_;
  std::filesystem::path checkout_;
  trace::Entities& all_;
  std::map<uint64_t, std::map<std::string, abi::Role>> roles_;
  std::map<std::string, uint64_t> digests_;
};

/// Turns one process's events into tests.
class LogReader {
public:
  LogReader(const ProcessLog& process, const std::filesystem::path& checkout,
            Catalogues& catalogues, Observation& all)
      : process_(process), checkout_(checkout), catalogues_(catalogues), earlier_(all.tests),
        unseen_(all.unseen) {}

  std::vector<Test> read() {
    process_.log.for_each_event([this](const Event& event) {
      if (event.kind == EventKind::test) {
        begin_test(event);
      } else if (event.kind == EventKind::module) {
        for (const auto& [file, role] : catalogues_.add(event.name)) {
          abi::Role& known = roles_.try_emplace(file, role).first->second;
          known = std::min(known, role);
        }
      } else if (event.kind == EventKind::unseen) {
        unseen_[static_cast<abi::Unseen>(event.number)].insert(event.name);
      } else if (!tests_.empty()) {
        add(event, tests_.back());
      }
    });
    if (!tests_.empty() && process_.ending.kind != Ending::Kind::cut_off) {
      finish();
      return std::move(tests_);
    }
    return {};
  }

private:
  struct Thread {
    std::vector<CallIndex> open_calls;
    std::vector<const Event*> values;
  };

  void begin_test(const Event& event) {
    if (event.number == 0) {
      const auto parent =
          std::ranges::find(earlier_.rbegin(), earlier_.rend(), event.name, &Test::name);
      parent_ = parent == earlier_.rend() ? nullptr : &*parent;
      is_child_ = true;
      return;
    }
    const std::chrono::nanoseconds now(event.first & INT64_MAX);
    end_test(now);
    std::string title = without_folder(std::string(text_of(event)), checkout_);
    Test test{.name = event.name, .key = event.name, .is_child = is_child_};
    if (tests_.empty()) {
      program_ = hash_text(title.c_str()); // NOLINT: up to the first null
      std::ranges::replace(title, '\0', ' ');
      test.title = is_child_ ? "a child of " + (parent_ != nullptr ? parent_->title : "a test")
                             : std::string(trim(title));
      test.key = mix_hash(test.key, process_.input.digest);
      began_ = now;
    } else if (title.empty()) {
      test.title = fmt::format("{} (after {})", tests_[0].title, tests_.back().title);
      test.key = mix_hash(program_, tests_.back().key);
      test.is_framework = true;
    } else {
      test.title = title;
      test.key = mix_hash(test.key, program_);
      tests_[0].is_framework = true;
    }
    numbers_[event.number] = tests_.size();
    tests_.push_back(std::move(test));
    threads_.clear();
    main_thread_ = event.thread;
    since_ = now;
    last_read_ = 0;
    open_reads_.clear();
    open_digest_ = 0;
  }

  void end_test(std::chrono::nanoseconds now) {
    if (!tests_.empty()) {
      Test& test = tests_.back();
      test.seconds = std::chrono::duration<double>(now - since_).count();
      test.last_open_call = open_call();
      for (const CallIndex index : threads_[main_thread_].open_calls) {
        test.calls[index].end = static_cast<CallIndex>(test.calls.size());
      }
    }
  }

  void finish() {
    const auto end = process_.end.time_since_epoch();
    end_test(end);
    (process_.ending.is_crash() ? tests_.back() : tests_[0]).ending = process_.ending;
    tests_[0].seconds = std::chrono::duration<double>(end - began_).count();
    const SourceDigests digests =
        parent_ != nullptr ? SourceDigests{parent_->test_sources, parent_->program_sources}
                           : catalogues_.digest(roles_);
    for (Test& test : tests_) {
      test.program = program_;
      test.test_sources = digests.tests;
      test.program_sources = digests.programs;
      test.view = view_;
      test.log = process_.log;
    }
    tests_[0].is_whole_process = tests_.size() == 1;
    if (process_.input.digest != 0) {
      tests_[0].title += " < " + quote(process_.input.beginning);
    }
    std::erase_if(tests_, [&](const Test& test) {
      return test.is_framework && test.is_idle() && test.ending.kind == Ending::Kind::unknown;
    });
  }

  CallIndex open_call() {
    const std::vector<CallIndex>& open = threads_[main_thread_].open_calls;
    return open.empty() ? no_call : open.back();
  }

  /// What a callback does is attributed to the test.
  CallIndex open_library_call(const Test& test) {
    const CallIndex call = open_call();
    return call != no_call && test.calls[call].has(Event::is_callback) ? no_call : call;
  }

  void add(const Event& event, Test& test) {
    switch (event.kind) {
    case EventKind::view:
      view_ = payload_of<abi::Name>(event);
      return;
    case EventKind::ran:
      if (event.first != 0) {
        test.observer_runs.emplace(event.first, event.name);
      } else {
        test.ran.emplace_back(event.name, open_call());
      }
      return;
    case EventKind::work:
      test.work[event.name] += event.first;
      return;
    case EventKind::depth:
      test.deepest = event.name;
      test.depth = event.first;
      return;
    case EventKind::enter:
    case EventKind::leave:
      return add_crossing(event, test);
    case EventKind::folded:
      return test.folded.push_back(&event);
    case EventKind::value:
      if (is_well_formed_value(event)) {
        threads_[event.thread].values.push_back(&event);
      }
      return;
    case EventKind::leak:
      return add_leak(event);
    case EventKind::read:
      return add_read(event, test);
    case EventKind::closed:
      if (const auto closed = open_reads_.extract(text_of(event))) {
        open_digest_ -= closed.mapped();
      }
      return;
    default:
      return add_output(event, test);
    }
  }

  void add_crossing(const Event& event, Test& test) {
    Thread& thread = threads_[event.thread];
    const bool is_main = event.thread == main_thread_;
    std::vector<Call>& calls = is_main ? test.calls : test.other_calls;
    const auto next = static_cast<CallIndex>(calls.size());
    if (event.kind == EventKind::enter) {
      calls.push_back({.entry = &event,
                       .parent = thread.open_calls.empty() ? no_call : thread.open_calls.back(),
                       .reads = last_read_ + open_digest_});
      if (is_main && thread.open_calls.empty()) {
        test.calls_digest = mix_hash(mix_hash(test.calls_digest, event.name), event.first);
      }
      thread.open_calls.push_back(next);
    } else if (thread.open_calls.empty()) {
      return;
    }
    const CallIndex index = thread.open_calls.back();
    if (!thread.values.empty()) {
      Values& values = test.values[is_main ? index : other_index(index)];
      (event.kind == EventKind::enter ? values.at_entry : values.at_exit) =
          std::move(thread.values);
      thread.values.clear();
    }
    if (event.kind == EventKind::leave) {
      calls[index].exit = &event;
      calls[index].end = next;
      thread.open_calls.pop_back();
    }
  }

  void add_leak(const Event& event) {
    if (const auto found = numbers_.find(event.number); found != numbers_.end()) {
      Test& test = tests_[found->second];
      const bool has_call = event.first != 0 && event.first <= test.calls.size();
      test.leaks.push_back(
          {event.name, has_call ? static_cast<CallIndex>(event.first - 1) : no_call, event.second});
    }
  }

  void add_read(const Event& event, Test& test) {
    test.reads.emplace(text_of(event), event.first);
    open_digest_ += open_reads_.emplace(text_of(event), event.first).second ? event.first : 0;
    for (const CallIndex index : threads_[main_thread_].open_calls) {
      test.calls[index].reads = mix_hash(test.calls[index].reads, event.first);
    }
    last_read_ = open_call() == no_call ? event.first : last_read_;
  }

  void add_output(const Event& event, Test& test) {
    const bool is_file = event.kind == EventKind::file;
    const size_t name_bytes = is_file ? std::min<uint64_t>(event.second, event.bytes) : 0;
    const std::string name(is_file ? text_of(event).substr(0, name_bytes)
                           : event.number == abi::standard_output ? "output"
                           : event.number == abi::standard_error  ? "error output"
                                                                  : "output to a descriptor");
    const auto [place, is_new] =
        outputs_.try_emplace({tests_.size(), is_file, name}, test.outputs.size());
    if (is_new) {
      test.outputs.push_back({name, is_file});
    }
    test.outputs[place->second].pieces.push_back(
        {text_of(event).substr(name_bytes), open_library_call(test), event.number});
  }

  const ProcessLog& process_;
  const std::filesystem::path& checkout_;
  Catalogues& catalogues_;
  const std::vector<Test>& earlier_;
  std::map<abi::Unseen, std::set<abi::Name>>& unseen_;
  std::vector<Test> tests_;
  std::map<uint32_t, size_t> numbers_;
  std::map<uint32_t, Thread> threads_;
  std::map<std::tuple<size_t, bool, std::string>, size_t> outputs_;
  std::map<std::string, abi::Role> roles_;
  std::span<const abi::Name> view_;
  const Test* parent_ = nullptr;
  bool is_child_ = false;
  uint64_t program_ = 0;
  uint32_t main_thread_ = 0;
  uint64_t last_read_ = 0;
  std::map<std::string_view, uint64_t> open_reads_;
  uint64_t open_digest_ = 0; ///< their sum
  std::chrono::nanoseconds began_{};
  std::chrono::nanoseconds since_{};
};

template <typename Value>
void make_keys_relative(std::map<std::string, Value>& map, const std::filesystem::path& checkout) {
  for (auto& [file, value] : std::exchange(map, {})) {
    map.emplace(without_folder(file, checkout), std::move(value));
  }
}

} // namespace

std::span<const abi::Facet> Call::facets() const {
  const Event* event = has(Event::is_callback) ? entry : exit;
  return event == nullptr ? std::span<const abi::Facet>() : payload_of<abi::Facet>(*event);
}

std::span<const abi::Facet> Call::variables_before() const {
  return has(Event::is_callback) ? std::span<const abi::Facet>() : payload_of<abi::Facet>(*entry);
}

uint64_t Test::total_work() const {
  return std::transform_reduce(work.begin(), work.end(), uint64_t{0}, std::plus(),
                               [](const auto& each) { return each.second; });
}

void Test::release_pages() const {
  if (log) {
    log->release_pages();
  }
}

bool Observation::has_runs() const {
  return !std::ranges::all_of(tests, &Test::is_idle);
}

void Observation::add_costs(Costs& costs) const {
  for (const Test& test : tests) {
    Cost& cost = costs[test.name];
    cost = {std::max(cost.seconds, test.seconds), std::max(cost.work, test.total_work())};
  }
}

void Observation::release_pages() const {
  for (const ProcessLog& process : supervised.processes) {
    process.log.release_pages();
  }
}

Observation read_observation(Supervised supervised, const std::filesystem::path& folder,
                             const std::filesystem::path& checkout) {
  Observation observation{.supervised = std::move(supervised)};
  trace::Entities& entities = observation.build.entities;
  Catalogues catalogues(folder, checkout, entities);
  for (const ProcessLog& process : observation.supervised.processes) {
    std::ranges::move(LogReader(process, checkout, catalogues, observation).read(),
                      std::back_inserter(observation.tests));
    process.log.release_pages();
  }
  for (auto& [id, entity] : entities.entities) {
    entity.file = without_folder(entity.file, checkout);
  }
  make_keys_relative(entities.files, checkout);
  make_keys_relative(entities.line_numbers, checkout);
  return observation;
}

} // namespace tacit::compare

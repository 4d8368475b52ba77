#include "trace/record/collector.h"

#include "base/byte_writer.h"
#include "base/error.h"
#include "base/text.h"
#include "trace/native/opening.h"
#include "trace/record/chooser.h"
#include "trace/record/origins.h"
#include "trace/record/shared_session.h"
#include "trace/record/sightings.h"
#include "trace/record/standard_input.h"

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <thread>
#include <utility>

#include <future>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tacit::trace {

using namespace base;

namespace {

using Clock = std::chrono::steady_clock;
using abi::RingState;

constexpr timespec idle_wait{.tv_sec = 0, .tv_nsec = 10'000'000};
constexpr auto sweep_interval = std::chrono::milliseconds(20);
/// A forked child may start to record a little after its parent has gone.
constexpr auto grace = std::chrono::milliseconds(250);
/// For the processes that outlive the command. One that never ends must not hold tacit up.
constexpr auto straggler_wait = std::chrono::seconds(1);

void tell_writer(abi::Ring& ring) {
  ring.drained.fetch_add(1);
  if (ring.writer_waits.exchange(0) != 0) {
    syscall(SYS_futex, &ring.drained, FUTEX_WAKE, INT_MAX);
  }
}

/// A thread's backlog, as the records that it would have sent.
std::string unsent_records(const abi::Ring& ring, const abi::RingData& data) {
  ByteWriter out;
  const auto add = [&](abi::Notice notice, const auto& items, size_t begin, size_t end) {
    if (begin < end && end <= items.size()) {
      out.varint(abi::head_of(abi::Record::notice, static_cast<uint32_t>(notice)));
      out.sized({reinterpret_cast<const char*>(&items[begin]), (end - begin) * sizeof items[0]});
    }
  };
  add(abi::Notice::held, data.backlog.held, 0, ring.held_bytes);
  add(abi::Notice::uses, data.backlog.uses, 0, ring.use_count);
  add(abi::Notice::repeats, data.backlog.calls, ring.call_bytes_sent, ring.call_bytes);
  return std::move(out.bytes);
}

class Collector {
public:
  Collector(SharedSession& shared, const MakeSink& make_sink, const CollectOptions& options)
      : shared_(shared), session_(shared.get()), make_sink_(make_sink), options_(options) {
    std::unique_ptr<RunConsumer> reader =
        options.reader && options.sampling == 1 ? options.reader() : nullptr;
    if (reader != nullptr && reader->delivery() != Delivery::weighted) {
      reader.reset();
    }
    if (options.choose || reader != nullptr) {
      chooser_.emplace(session_, options.choose, std::move(reader));
    }
  }

  /// Until `poll` says how the child ended.
  Collected run(pid_t child, const std::function<std::optional<ExitStatus>()>& poll) {
    child_ = child;
    while (!(status_ = poll())) {
      serve();
    }
    wait_for_stragglers();
    session_.stopped = 1;
    drain_all();
    for (const auto& [index, stream] : streams_) {
      take_backlog(index);
    }
    if (const uint32_t lost = session_.lost_threads; lost != 0) {
      stop(fmt::format("{} could not record: at most {} can at once", count_of(lost, "thread"),
                       abi::ring_count - (chooser_ ? abi::Choices::rings : 0)));
    }
    for (auto& [number, run] : runs_) {
      finish(number, run);
    }
    if (session_.lost_processes != 0) {
      stop("a process could not reserve the address space that recording needs (see ulimit -v)");
    }
    if (child != 0 && has_outsiders()) {
      stop("the command ran code that another version of tacit-cc compiled; rebuild it all");
    }
    return {.status = status_.value_or(ExitStatus{}),
            .interruption = Child::interruption(),
            .runs = run_count_,
            .problem = problem_,
            .met_memory_limit = session_.limits_met.memory != 0,
            .met_stack_limit = session_.limits_met.stack != 0};
  }

private:
  struct OpenRun {
    Run run;
    std::unique_ptr<RecordSink> sink;
    uint32_t image = 0;
    pid_t root_pid = 0;
    pid_t parent_pid = 0;
    uint32_t threads = 0;
    size_t open_rings = 0;
    Clock::time_point last_heard;
    bool is_finished = false;
    Sightings sightings;

    /// What comes after the verdict is a second run of the same name.
    void go_on() { run.position.second += std::exchange(is_finished, false) ? 1 : 0; }

    void add(uint32_t thread, std::string_view records) {
      go_on();
      sink->add(thread, records);
    }

    void lose(std::string_view cause, uint64_t calls) {
      go_on();
      if (run.losses.empty() || run.losses.back().cause != cause) {
        run.losses.push_back({.cause = std::string(cause)});
      }
      run.losses.back().calls += calls;
    }
  };

  /// What was read from a ring's header when it was first seen. The program can overwrite that.
  struct Stream {
    uint32_t run;
    uint32_t thread;
    uint32_t image;
    pid_t pid;
    bool is_emptied = false; ///< of its backlog
  };

  /// A stream's need for the entry of a call that began in another.
  struct Want {
    abi::Call call;
    uint32_t run;
    uint32_t thread;
  };

  /// What an image and its forks have told.
  struct Outside {
    pid_t pid = 0;
    std::shared_ptr<ExcerptIndex> index = std::make_shared<ExcerptIndex>();
  };

  void stop(const std::string& problem) {
    session_.stopped = 1;
    if (problem_.empty()) {
      problem_ = problem;
    }
  }

  void serve() {
    const uint32_t doorbell = session_.doorbell.load();
    drain_all();
    give_verdicts();
    shared_.count_outsiders();
    if (Clock::now() >= next_sweep_) {
      sweep();
      next_sweep_ = Clock::now() + sweep_interval;
    }
    syscall(SYS_futex, &session_.doorbell, FUTEX_WAIT, doorbell, &idle_wait);
  }

  /// A program that is just starting gets the time to join.
  bool has_outsiders() {
    if (shared_.count_outsiders() > 0) {
      std::this_thread::sleep_for(grace);
    }
    return shared_.count_outsiders() > 0;
  }

  /// One run for each image of which a process is still alive.
  std::vector<OpenRun*> stragglers() {
    std::vector<OpenRun*> runs;
    std::set<uint32_t> images;
    for (auto& [number, run] : runs_) {
      if (images.insert(run.image).second && shared_.is_in_use_by(run.image)) {
        runs.push_back(&run);
      }
    }
    return runs;
  }

  void wait_for_stragglers() {
    const auto deadline = Clock::now() + straggler_wait;
    while (problem_.empty() && Child::interruption() == 0 && Clock::now() < deadline &&
           shared_.is_in_use()) {
      serve();
    }
    drain_all();
    for (OpenRun* run : stragglers()) {
      run->lose("a process was still running when the command had ended", 0);
    }
  }

  void drain_all() {
    drain_rings();
    while (!wants_.empty()) {
      const std::vector<Want> wants = std::exchange(wants_, {});
      // An entry is written before it is wanted, but its ring may have been passed by then.
      drain_rings();
      std::ranges::for_each(wants, std::bind_front(&Collector::carry_entry, this));
    }
  }

  void drain_rings() {
    const size_t used = std::min<size_t>(session_.rings_used, abi::ring_count);
    for (size_t index = 0; index < used; ++index) {
      const RingState state = session_.rings[index].state;
      if (state == RingState::open || state == RingState::closed) {
        answer_offer(index);
        drain(index);
        take_requests(index);
      }
      if (state == RingState::closed) {
        take_backlog(index);
        release(index);
      } else if (state == RingState::telling) {
        take_outside_text(index);
      }
    }
  }

  void take_outside_text(size_t index) {
    abi::Ring& ring = session_.rings[index];
    const auto* data = reinterpret_cast<const char*>(session_.data[index].bytes.data());
    const auto& head = *reinterpret_cast<const abi::OutsideHead*>(data);
    const std::string source(head.source.data(), strnlen(head.source.data(), head.source.size()));
    outside_.try_emplace(ring.image, Outside{ring.pid})
        .first->second.index->add(
            {source.empty() ? "a file" : source,
             {data + sizeof head, head.size > abi::max_outside_bytes ? 0 : head.size}});
    ring.state = RingState::answered;
    tell_writer(ring);
  }

  void answer_offer(size_t index) {
    abi::Ring& ring = session_.rings[index];
    const size_t size = std::min<size_t>(ring.offered, abi::max_record_bytes);
    if (size == 0 || !chooser_) {
      return;
    }
    const auto* data = reinterpret_cast<const char*>(session_.data[index].bytes.data());
    try {
      chooser_->answer(std::string(data + ring.head % abi::ring_bytes, size));
    } catch (const Error& error) {
      stop(error.what());
    }
    ring.offered = 0;
    tell_writer(ring);
  }

  void take_requests(size_t index) {
    const auto found = streams_.find(index);
    if (found == streams_.end()) {
      return;
    }
    const Stream& stream = found->second;
    abi::Ring& ring = session_.rings[index];
    for (std::atomic<uint64_t>& wanted : ring.wanted) {
      if (wanted.load() != 0) {
        wants_.push_back({wanted.exchange(0), stream.run, stream.thread});
        tell_writer(ring);
      }
    }
    if (ring.dropped.load() != 0) {
      runs_.at(stream.run)
          .lose("too many probes were interrupted at once", ring.dropped.exchange(0));
    }
  }

  void carry_entry(const Want& want) {
    RecordSink* origin = origins_.of(want.call);
    const auto run = runs_.find(want.run);
    if (!problem_.empty() || origin == nullptr || run == runs_.end() ||
        origin == run->second.sink.get()) {
      return;
    }
    try {
      if (const std::string entry = origin->entry_of(want.call); !entry.empty()) {
        run->second.add(want.thread, entry);
      }
    } catch (const Error& error) {
      stop(error.what());
    }
  }

  void drain(size_t index) {
    abi::Ring& ring = session_.rings[index];
    const uint64_t head = ring.head.load(std::memory_order_acquire);
    const uint64_t size = head - ring.tail;
    if (size == 0) {
      return;
    }
    if (size > abi::ring_bytes) {
      stop("the program overwrote the memory that it records to");
      return;
    }
    const auto* data = reinterpret_cast<const char*>(session_.data[index].bytes.data());
    const size_t at = ring.tail % abi::ring_bytes;
    records_.assign(data + at, std::min<size_t>(size, abi::ring_bytes - at));
    records_.append(data, size - records_.size());
    ring.tail = head;
    tell_writer(ring);
    pass_on_records(index);
  }

  /// What a thread has held back or counted, once it will send no more for the stream's run.
  void take_backlog(size_t index) {
    const auto stream = streams_.find(index);
    if (stream == streams_.end() || std::exchange(stream->second.is_emptied, true)) {
      return;
    }
    abi::Ring& ring = session_.rings[index];
    drain(index);
    records_ = unsent_records(ring, session_.data[index]);
    // A process that outlives the command may be writing there. Its loss is reported anyway.
    const bool is_whole =
        ring.head == ring.tail && records_ == unsent_records(ring, session_.data[index]);
    if (is_whole && !records_.empty()) {
      pass_on_records(index);
    }
  }

  void pass_on_records(size_t index) {
    try {
      if (problem_.empty()) {
        const Stream& stream = streams_.contains(index) ? streams_[index] : begin_stream(index);
        OpenRun& run = runs_.at(stream.run);
        if (const auto told = outside_.find(stream.image); told != outside_.end()) {
          run.sightings.search(told->second.index, records_);
        }
        run.add(stream.thread, records_);
      }
    } catch (const Error& error) {
      stop(error.what());
    }
  }

  const Stream& begin_stream(size_t index) {
    const abi::Ring& ring = session_.rings[index];
    const uint32_t number = ring.run;
    Opening opening = opening_of(records_);
    if (!runs_.contains(number)) {
      Run& run = opening.run;
      run.input = identify_input(run.input, ring.root_pid);
      run.name = run.test.empty() ? join(run.command, " ") : run.test;
      run.position = {number, 0};
      run.sampling = options_.sampling;
      std::unique_ptr<RecordSink> sink = make_sink_(run);
      runs_[number] = {std::move(run), std::move(sink), ring.image, ring.root_pid, ring.parent_pid};
      ++open_runs_[ring.image];
      ++run_count_;
    }
    OpenRun& run = runs_[number];
    ++run.open_rings;
    origins_.add(abi::stream_of(opening.latest_call), *run.sink);
    // After exec, a process has a later image, and the rings of its earlier ones are dead.
    uint32_t& image = images_[ring.pid];
    image = std::max(image, ring.image);
    if (run.root_pid == child_) {
      childs_last_run_ = std::max(childs_last_run_, number);
    }
    return streams_[index] = {number, run.threads++, ring.image, ring.pid};
  }

  void release(size_t index) {
    if (const auto stream = streams_.find(index); stream != streams_.end()) {
      OpenRun& run = runs_.at(stream->second.run);
      --run.open_rings;
      run.last_heard = Clock::now();
      streams_.erase(stream);
    }
    session_.rings[index].state = RingState::free;
  }

  bool has_ended(pid_t pid, uint32_t image) {
    // Without a child, processes are started in sandboxes, whose process ids mean nothing here.
    if (child_ == 0 && shared_.knows_its_users()) {
      return !shared_.is_in_use_by(image);
    }
    return (pid == child_ ? status_.has_value() : has_exited(pid)) || images_[pid] != image;
  }

  void give_verdicts() {
    const size_t used = std::min<size_t>(session_.rings_used, abi::ring_count);
    for (size_t index = 0; options_.verdict_on && index < used; ++index) {
      abi::Ring& ring = session_.rings[index];
      if (ring.state != RingState::asking) {
        continue;
      }
      drain_all();
      const std::string verdict = verdict_on(ring.run, ring.pid);
      auto* data = reinterpret_cast<char*>(session_.data[index].bytes.data());
      data[verdict.copy(data, abi::max_verdict_bytes - 1)] = '\0';
      ring.state = RingState::answered;
      tell_writer(ring);
    }
  }

  /// A run is left open while a child that it forked still lives, and is judged with the rest.
  std::string verdict_on(uint32_t number, pid_t asker) {
    const auto run = runs_.find(number);
    const bool goes_on = std::ranges::any_of(streams_, [&](const auto& each) {
      const Stream& stream = each.second;
      return stream.run == number && stream.pid != asker && !has_ended(stream.pid, stream.image);
    });
    if (run == runs_.end() || goes_on) {
      return "";
    }
    for (const auto& [index, stream] : streams_) {
      if (stream.run == number) {
        take_backlog(index);
      }
    }
    finish(number, run->second);
    return options_.verdict_on(run->second.run);
  }

  /// Frees the rings of processes that have gone, and finishes the runs that are over.
  void sweep() {
    for (const auto& [index, stream] : streams_) {
      if (has_ended(stream.pid, stream.image)) {
        session_.rings[index].state = RingState::closed;
      }
    }
    std::vector<uint32_t> gone;
    for (const auto& [image, told] : outside_) {
      if ((child_ == 0 || has_exited(told.pid)) && !shared_.is_in_use_by(image)) {
        gone.push_back(image);
      }
    }
    drain_all();
    std::ranges::for_each(gone, [&](uint32_t image) { outside_.erase(image); });
    for (auto entry = runs_.begin(); entry != runs_.end();) {
      auto& [number, run] = *entry;
      read_ending(number, run);
      if (!is_over(number, run)) {
        ++entry;
        continue;
      }
      finish(number, run);
      if (--open_runs_[run.image] == 0) {
        open_runs_.erase(run.image);
      }
      origins_.retire(std::move(run.sink));
      entry = runs_.erase(entry);
    }
  }

  bool is_over(uint32_t number, const OpenRun& run) {
    // Whether a death was expected may show only in how its parent ends.
    if (run.open_rings > 0 || Clock::now() < run.last_heard + grace ||
        run.run.ending == abi::Ending::signalled ||
        (run.run.ending != abi::Ending::returned && !has_ended(run.root_pid, run.image))) {
      return false;
    }
    // A fork that has recorded nothing yet needs a run to go on in, or to be missed from.
    const bool is_last = number == run.image || open_runs_[run.image] == 1;
    return !is_last || !shared_.is_in_use_by(run.image);
  }

  void read_ending(uint32_t number, OpenRun& open) const {
    Run& run = open.run;
    if (const uint64_t word = session_.endings[number % abi::ending_count]; word >> 16U == number) {
      run.ending = static_cast<abi::Ending>(word >> 8U & 0xFFU);
      run.code = static_cast<int>(word & 0xFFU);
    }
    if (const auto parent = images_.find(open.parent_pid);
        run.ending == abi::Ending::signalled && parent != images_.end()) {
      run.starter_succeeded |= session_.endings[parent->second % abi::ending_count] ==
                               abi::pack_ending(parent->second, abi::Ending::exited, 0);
    }
  }

  void finish(uint32_t number, OpenRun& open) {
    if (std::exchange(open.is_finished, true)) {
      return;
    }
    Run& run = open.run;
    read_ending(number, open);
    if (status_ && open.root_pid == child_ && open.image == images_[child_] &&
        (number == childs_last_run_ || number == open.image) &&
        run.ending != abi::Ending::returned) {
      run.ending = status_->signal != 0 ? abi::Ending::signalled : abi::Ending::exited;
      run.code = status_->signal != 0 ? status_->signal : status_->code;
    }
    run.incomplete = problem_;
    run.outside = open.sightings.excerpts();
    // Whoever reads the trace may have another environment.
    for (const std::string& word : run.command) {
      if (std::string source = inherited_source_of(word); !source.empty()) {
        run.outside.push_back({std::move(source), word});
      }
    }
    try {
      open.sink->finish(run);
    } catch (const Error& error) {
      stop(error.what());
    }
    run.losses.clear();
  }

  SharedSession& shared_;
  abi::Session& session_;
  const MakeSink& make_sink_;
  const CollectOptions& options_;
  std::optional<Chooser> chooser_;
  pid_t child_ = 0;
  uint32_t childs_last_run_ = 0;
  std::optional<ExitStatus> status_;
  std::map<size_t, Stream> streams_;
  std::map<uint32_t, OpenRun> runs_;
  std::map<pid_t, uint32_t> images_;
  std::map<uint32_t, size_t> open_runs_; ///< of each image
  std::map<uint32_t, Outside> outside_;  ///< by image
  Origins origins_;
  std::vector<Want> wants_;
  Clock::time_point next_sweep_ = Clock::now() + sweep_interval;
  size_t run_count_ = 0;
  std::string records_;
  std::string problem_;
};

/// Sets the session up, and returns the environment of a process that is to join it.
std::vector<std::string> open_to_processes(SharedSession& session,
                                           const std::filesystem::path& shared_runtime,
                                           const CollectOptions& options) {
  session.get().sampling = options.sampling;
  session.get().gives_verdicts = options.verdict_on ? 1 : 0;
  session.get().wants_transfers = options.wants_transfers;
  (options.checkout / "").string().copy(session.get().checkout.data(), abi::max_path_bytes - 1);
  std::vector environment{fmt::format("{}={}", abi::session_variable, session.name()),
                          fmt::format("{}={}", abi::runtime_variable, shared_runtime.string())};
  environment.insert(environment.end(), options.environment.begin(), options.environment.end());
  return environment;
}

} // namespace

Collected collect(const std::vector<std::string>& command,
                  const std::filesystem::path& shared_runtime, const MakeSink& make_sink,
                  const CollectOptions& options) {
  std::optional<Child> child; // outlives the session, whose end releases a waiting program
  SharedSession session;
  Collector collector(session, make_sink, options);
  child.emplace(command, open_to_processes(session, shared_runtime, options), options.placement);
  return collector.run(child->pid(), [&] { return child->poll(); });
}

Collected collect(const std::function<void(const Invitation&)>& work,
                  const std::filesystem::path& shared_runtime, const MakeSink& make_sink,
                  const CollectOptions& options) {
  SharedSession session;
  Collector collector(session, make_sink, options);
  const Invitation invitation{open_to_processes(session, shared_runtime, options),
                              [&] { return session.get().last_run.load(); }};
  std::future<void> done = std::async(std::launch::async, work, std::cref(invitation));
  Collected collected = collector.run(0, [&] {
    return done.wait_for(Clock::duration(0)) == std::future_status::ready
               ? std::optional(ExitStatus())
               : std::nullopt;
  });
  done.get();
  return collected;
}

} // namespace tacit::trace

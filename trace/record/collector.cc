#include "trace/record/collector.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "trace/native/decoder.h"
#include "trace/record/shared_session.h"

#include <algorithm>
#include <chrono>
#include <climits>
#include <csignal>
#include <map>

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

void wake_writer(abi::Ring& ring) {
  syscall(SYS_futex, &ring.drained, FUTEX_WAKE, INT_MAX);
}

bool is_gone(pid_t pid) {
  return kill(pid, 0) != 0 && errno == ESRCH;
}

std::string digest_of(const std::string& path) {
  constexpr uintmax_t max_bytes = uintmax_t{64} << 20U;
  std::error_code error;
  if (path.empty() || std::filesystem::file_size(path, error) > max_bytes || error) {
    return "";
  }
  try {
    return fmt::format("{:016x}", hash_text(read_file(path)));
  } catch (const Error&) {
    return "";
  }
}

class Collector {
public:
  Collector(abi::Session& session, const MakeSink& make_sink, const CollectOptions& options)
      : session_(session), make_sink_(make_sink), options_(options) {}

  Collected run(Child& child) {
    child_ = child.pid();
    auto next_sweep = Clock::now() + sweep_interval;
    while (!(status_ = child.poll())) {
      const uint32_t doorbell = session_.doorbell.load();
      drain_all();
      give_verdicts();
      if (Clock::now() >= next_sweep) {
        sweep();
        next_sweep = Clock::now() + sweep_interval;
      }
      syscall(SYS_futex, &session_.doorbell, FUTEX_WAIT, doorbell, &idle_wait);
    }
    session_.stopped = 1;
    drain_all();
    if (const uint32_t lost = session_.lost_threads; lost != 0 && problem_.empty()) {
      problem_ = fmt::format("{} could not record: at most {} can at once",
                             count_of(lost, "thread"), abi::ring_count);
    }
    for (auto& [number, run] : runs_) {
      finish(number, run);
    }
    if (session_.lost_processes != 0) {
      stop("a process could not reserve the address space that recording needs (see ulimit -v)");
    }
    return {.status = status_.value_or(ExitStatus{}),
            .interruption = Child::interruption(),
            .runs = run_count_,
            .problem = problem_};
  }

private:
  struct OpenRun {
    Run run;
    std::unique_ptr<RecordSink> sink; ///< null once it is finished
    uint32_t image = 0;
    pid_t root_pid = 0;
    uint32_t threads = 0;
    size_t open_rings = 0;
    Clock::time_point last_heard;
  };

  /// What was read from a ring's header when it was first seen. The program can overwrite that.
  struct Stream {
    uint32_t run;
    uint32_t thread;
    uint32_t image;
    pid_t pid;
  };

  void stop(const std::string& problem) {
    session_.stopped = 1;
    if (problem_.empty()) {
      problem_ = problem;
    }
  }

  void drain_all() {
    const size_t used = std::min<size_t>(session_.rings_used, abi::ring_count);
    for (size_t index = 0; index < used; ++index) {
      const RingState state = session_.rings[index].state;
      if (state == RingState::open || state == RingState::closed) {
        drain(index);
      }
      if (state == RingState::closed) {
        release(index);
      }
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
    const auto* data = reinterpret_cast<const char*>(session_.data[index].data());
    const size_t at = ring.tail % abi::ring_bytes;
    records_.assign(data + at, std::min<size_t>(size, abi::ring_bytes - at));
    records_.append(data, size - records_.size());
    ring.tail = head;
    ring.drained.fetch_add(1);
    if (ring.writer_waits.exchange(0) != 0) {
      wake_writer(ring);
    }
    try {
      if (problem_.empty()) {
        const Stream& stream = streams_.contains(index) ? streams_[index] : begin_stream(index);
        if (RecordSink* sink = runs_.at(stream.run).sink.get()) {
          sink->add(stream.thread, records_);
        }
      }
    } catch (const Error& error) {
      stop(error.what());
    }
  }

  const Stream& begin_stream(size_t index) {
    const abi::Ring& ring = session_.rings[index];
    const uint32_t number = ring.run;
    if (!runs_.contains(number)) {
      Run run = describe_stream(records_);
      run.input = digest_of(run.input);
      run.name = run.test.empty() ? join(run.command, " ") : run.test;
      run.position = {number, 0};
      run.sampling = options_.sampling;
      std::unique_ptr<RecordSink> sink = make_sink_(run);
      runs_[number] = {std::move(run), std::move(sink), ring.image, ring.root_pid};
      ++run_count_;
    }
    OpenRun& run = runs_[number];
    ++run.open_rings;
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

  bool has_ended(pid_t pid, uint32_t image) { return is_gone(pid) || images_[pid] != image; }

  void give_verdicts() {
    const size_t used = std::min<size_t>(session_.rings_used, abi::ring_count);
    for (size_t index = 0; options_.verdict_on && index < used; ++index) {
      abi::Ring& ring = session_.rings[index];
      if (ring.state != RingState::asking) {
        continue;
      }
      drain_all();
      const std::string verdict = verdict_on(ring.run, ring.pid);
      auto* data = reinterpret_cast<char*>(session_.data[index].data());
      data[verdict.copy(data, abi::max_verdict_bytes - 1)] = '\0';
      ring.state = RingState::answered;
      ring.drained.fetch_add(1);
      wake_writer(ring);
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
    drain_all();
    for (auto entry = runs_.begin(); entry != runs_.end();) {
      auto& [number, run] = *entry;
      read_ending(number, run.run);
      const bool over =
          run.run.ending == abi::Ending::returned || has_ended(run.root_pid, run.image);
      // Whether a death was expected shows only in how the whole command ends.
      if (!over || run.open_rings > 0 || Clock::now() < run.last_heard + grace ||
          run.run.ending == abi::Ending::signalled) {
        ++entry;
      } else {
        finish(number, run);
        entry = runs_.erase(entry);
      }
    }
  }

  void read_ending(uint32_t number, Run& run) const {
    const uint64_t word = session_.endings[number % abi::ending_count];
    if (word >> 16U == number) {
      run.ending = static_cast<abi::Ending>(word >> 8U & 0xFFU);
      run.code = static_cast<int>(word & 0xFFU);
    }
  }

  void finish(uint32_t number, OpenRun& open) {
    const std::unique_ptr<RecordSink> sink = std::move(open.sink);
    if (sink == nullptr) {
      return;
    }
    Run& run = open.run;
    read_ending(number, run);
    if (status_ && open.root_pid == child_ && open.image == images_[child_] &&
        (number == childs_last_run_ || number == open.image) &&
        run.ending != abi::Ending::returned) {
      run.ending = status_->signal != 0 ? abi::Ending::signalled : abi::Ending::exited;
      run.code = status_->signal != 0 ? status_->signal : status_->code;
    }
    run.command_succeeded = run.ending == abi::Ending::signalled && status_ && status_->succeeded();
    run.incomplete = problem_;
    try {
      sink->finish(run);
    } catch (const Error& error) {
      stop(error.what());
    }
  }

  abi::Session& session_;
  const MakeSink& make_sink_;
  const CollectOptions& options_;
  pid_t child_ = 0;
  uint32_t childs_last_run_ = 0;
  std::optional<ExitStatus> status_;
  std::map<size_t, Stream> streams_;
  std::map<uint32_t, OpenRun> runs_;
  std::map<pid_t, uint32_t> images_;
  size_t run_count_ = 0;
  std::string records_;
  std::string problem_;
};

class DecodingSink : public RecordSink {
public:
  explicit DecodingSink(std::unique_ptr<RunConsumer> consumer)
      : consumer_(std::move(consumer)), decoder_(*consumer_, expansion_) {}

  void add(uint32_t thread, std::string_view records) override {
    std::optional<Decoder::Records> once({thread, records});
    decoder_.decode([&] { return std::exchange(once, std::nullopt); });
  }
  void finish(const Run& run) override { decoder_.finish(run); }

private:
  std::unique_ptr<RunConsumer> consumer_;
  Expansion expansion_ = Expansion::unlimited();
  Decoder decoder_;
};

} // namespace

Collected collect(const std::vector<std::string>& command,
                  const std::filesystem::path& shared_runtime, const MakeSink& make_sink,
                  const CollectOptions& options) {
  std::optional<Child> child; // outlives the session, whose end releases a waiting program
  SharedSession session;
  session.get().sampling = options.sampling;
  session.get().gives_verdicts = options.verdict_on ? 1 : 0;
  child.emplace(command,
                std::vector{fmt::format("{}={}", abi::session_variable, session.name()),
                            fmt::format("{}={}", abi::runtime_variable, shared_runtime.string())});
  return Collector(session.get(), make_sink, options).run(*child);
}

MakeSink decode_to(const MakeConsumer& make_consumer) {
  return [make_consumer](const Run&) { return std::make_unique<DecodingSink>(make_consumer()); };
}

} // namespace tacit::trace

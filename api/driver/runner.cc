#include "api/driver/runner.h"

#include "base/byte_reader.h"

#include <csignal>

#include <sys/wait.h>

namespace tacit::api {
namespace {

constexpr std::chrono::seconds patience(60);
/// A sandbox in which sequences have left files is replaced after so many.
constexpr uint64_t sequences_between_checks = 2048;

std::string describe_fault(abi::Fault fault) {
  switch (fault) {
  case abi::Fault::bad_free:
    return "frees memory that is not its to free";
  case abi::Fault::write_after_free:
    return "writes to freed memory";
  case abi::Fault::overflow:
    return "writes past the end of a block";
  case abi::Fault::overread:
    return "reads past the end of its input";
  default:
    return "runs out of memory";
  }
}

} // namespace

Runner::Runner(base::Launch driver, const Library& library)
    : launch_(std::move(driver)), library_(library) {
  launch_.environment.push_back(fmt::format("{}={}", abi::role_variable, abi::server_role));
  start();
}

void Runner::start() {
  process_.reset();
  session_.stage = abi::Stage::idle;
  process_.emplace(sandbox_.emplace(launch_), launch_,
                   base::Redirections{{connection_.reconnect().get(), abi::socket_descriptor},
                                      {connection_.memory(), abi::exchange_descriptor}});
  if (!connection_.receive(*process_, patience)) {
    const std::optional<base::ExitStatus> ending = process_->wait(std::chrono::milliseconds(0));
    throw base::Error("the test program, linked again with new calls, {} before its main",
                      ending ? ending->describe() : "hung");
  }
}

/// A library that is given a number for a descriptor may write to the socket too.
bool Runner::ask() {
  session_.stage = abi::Stage::requested;
  connection_.send(abi::Request::run);
  while (connection_.receive(*process_, patience)) {
    if (session_.stage == abi::Stage::idle) {
      return true;
    }
  }
  return false;
}

Outcome Runner::run(const Sequence& sequence, const Trial& trial) {
  if (++served_ % sequences_between_checks == 0 && !sandbox_->is_unchanged()) {
    start();
  }
  const std::string encoded = encode_sequence(sequence, library_);
  connection_.exchange().hit_count = 0;
  if (sequence.size() > abi::max_calls || encoded.size() > session_.sequence.size()) {
    return {.failure = "is too long", .is_too_costly = true};
  }
  std::ranges::copy(encoded, session_.sequence.begin());
  session_.calls = static_cast<uint32_t>(sequence.size());
  session_.cpu_milliseconds = static_cast<uint32_t>(trial.limit.count());
  session_.paint = trial.paint;
  session_.rounds = trial.rounds;
  session_.needs_new_process = trial.needs_new_process;
  session_.watches_writes = trial.watches_writes;
  session_.microseconds = 0;
  session_.log_bytes = 0;
  session_.watched = 0;
  session_.fault = abi::Fault::none;
  session_.is_finished = false;
  if (!ask()) {
    start();
    return {.failure = "stops its driver"};
  }
  return read_outcome();
}

Outcome Runner::read_outcome() const {
  Outcome outcome{.last_watched = session_.watched,
                  .live_blocks = session_.live_blocks,
                  .lost_blocks = session_.lost_blocks,
                  .microseconds = session_.microseconds};
  try { // a wild write may have reached the log
    base::ByteReader log({reinterpret_cast<const char*>(session_.log.data()),
                          std::min<size_t>(session_.log_bytes, session_.log.size())});
    while (!log.rest().empty()) {
      const auto report = log.fixed<abi::CallReport>();
      outcome.calls.push_back({report, std::string(log.bytes(report.bytes))});
    }
  } catch (const base::Error&) {
    return {.failure = "writes to memory that is not its own"};
  }
  const int status = connection_.exchange().status;
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (session_.fault != abi::Fault::none) {
    outcome.failure = describe_fault(session_.fault);
    outcome.is_too_costly = session_.fault == abi::Fault::exhausted;
  } else if (signal == SIGPROF || signal == SIGALRM) {
    outcome.failure = "takes far longer, or hangs";
    outcome.is_too_costly = true;
  } else if (signal != 0) {
    outcome.failure = "dies of " + base::signal_name(signal);
  } else if (!session_.is_finished || outcome.calls.size() != session_.calls) {
    outcome.failure = "ends the process";
  } else if (std::ranges::any_of(hits(), [&](abi::Exchange::Hit each) {
               return each.block < is_forbidden_.size() && is_forbidden_[each.block];
             })) {
    outcome.failure = "does something undefined";
  }
  return outcome;
}

void Runner::forbid_undefined(const std::set<uint64_t>& tolerated) {
  for (const uint64_t hash : block_hashes()) {
    is_forbidden_.push_back((hash & abi::undefined_bits) == abi::undefined_bits &&
                            !tolerated.contains(hash));
  }
}

void Runner::watch(std::span<const abi::Watch> watches) {
  watches = watches.first(std::min(watches.size(), session_.watches.size()));
  std::ranges::copy(watches, session_.watches.begin());
  session_.watch_count = static_cast<uint32_t>(watches.size());
}

} // namespace tacit::api

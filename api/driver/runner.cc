#include "api/driver/runner.h"

#include "base/byte_reader.h"

#include <csignal>

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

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
  void* memory = ftruncate(memory_file_.get(), sizeof *memory_) == 0
                     ? mmap(nullptr, sizeof *memory_, PROT_READ | PROT_WRITE, MAP_SHARED,
                            memory_file_.get(), 0)
                     : MAP_FAILED;
  if (memory == MAP_FAILED) {
    throw base::Error("cannot share memory with the driver: {}", base::system_error());
  }
  memory_ = static_cast<abi::InterpreterMemory*>(memory);
  start();
}

Runner::~Runner() {
  munmap(memory_, sizeof *memory_);
}

void Runner::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw base::Error("cannot talk to the driver: {}", base::system_error());
  }
  socket_ = base::Descriptor(ends[0]);
  process_.reset();
  process_.emplace(sandbox_.emplace(launch_), launch_,
                   base::Redirections{{base::Descriptor(ends[1]).get(), abi::socket_descriptor},
                                      {memory_file_.get(), abi::exchange_descriptor}});
  char signal = 0;
  const std::optional<base::ExitStatus> ending = process_->wait(patience, socket_.get());
  if (ending || recv(socket_.get(), &signal, 1, MSG_DONTWAIT) != 1) {
    throw base::Error("the test program, linked again with new calls, {} before its main",
                      ending ? ending->describe() : "ended or hung");
  }
}

bool Runner::exchange_signals() {
  char signal = 0;
  return send(socket_.get(), &signal, 1, MSG_NOSIGNAL) == 1 &&
         !process_->wait(patience, socket_.get()) &&
         recv(socket_.get(), &signal, 1, MSG_DONTWAIT) == 1;
}

Outcome Runner::run(const Sequence& sequence, const Trial& trial) {
  if (++served_ % sequences_between_checks == 0 && !sandbox_->is_unchanged()) {
    start();
  }
  abi::SequenceRun& session = memory_->session;
  const std::string encoded = encode_sequence(sequence, library_);
  memory_->exchange.hit_count = 0;
  if (sequence.size() > abi::max_calls || encoded.size() > session.sequence.size()) {
    return {.failure = "is too long", .is_too_costly = true};
  }
  std::ranges::copy(encoded, session.sequence.begin());
  session.calls = static_cast<uint32_t>(sequence.size());
  session.cpu_milliseconds = static_cast<uint32_t>(trial.limit.count());
  session.paint = trial.paint;
  session.rounds = trial.rounds;
  session.watches_writes = trial.watches_writes;
  session.log_bytes = 0;
  session.watched = 0;
  session.fault = abi::Fault::none;
  session.is_finished = false;
  if (!exchange_signals()) {
    start();
    return {.failure = "stops its driver"};
  }
  return read_outcome();
}

Outcome Runner::read_outcome() const {
  const abi::SequenceRun& session = memory_->session;
  Outcome outcome{.last_watched = session.watched,
                  .live_blocks = session.live_blocks,
                  .lost_blocks = session.lost_blocks,
                  .microseconds = session.microseconds};
  try { // a wild write may have reached the log
    base::ByteReader log({reinterpret_cast<const char*>(session.log.data()),
                          std::min<size_t>(session.log_bytes, session.log.size())});
    while (!log.rest().empty()) {
      const auto report = log.fixed<abi::CallReport>();
      outcome.calls.push_back({report, std::string(log.bytes(report.bytes))});
    }
  } catch (const base::Error&) {
    return {.failure = "writes to memory that is not its own"};
  }
  const int status = memory_->exchange.status;
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (session.fault != abi::Fault::none) {
    outcome.failure = describe_fault(session.fault);
    outcome.is_too_costly = session.fault == abi::Fault::exhausted;
  } else if (signal == SIGPROF || signal == SIGALRM) {
    outcome.failure = "takes far longer, or hangs";
    outcome.is_too_costly = true;
  } else if (signal != 0) {
    outcome.failure = "dies of " + base::signal_name(signal);
  } else if (!session.is_finished || outcome.calls.size() != session.calls) {
    outcome.failure = "ends the process";
  } else if (std::ranges::any_of(hits(), [&](abi::Exchange::Hit each) {
               return each.block < is_forbidden_.size() && is_forbidden_[each.block];
             })) {
    outcome.failure = "does something undefined";
  }
  return outcome;
}

std::span<const abi::Exchange::Hit> Runner::hits() const {
  const abi::Exchange& exchange = memory_->exchange;
  return std::span(exchange.hits).first(std::min<size_t>(exchange.hit_count, abi::max_blocks));
}

std::span<const uint64_t> Runner::block_hashes() const {
  const abi::Exchange& exchange = memory_->exchange;
  return std::span(exchange.hashes).first(std::min<size_t>(exchange.blocks, abi::max_blocks));
}

std::set<std::string> Runner::words() const {
  const abi::Exchange& exchange = memory_->exchange;
  std::set<std::string> words;
  for (base::ByteReader in({exchange.words.data(), exchange.word_bytes}); !in.rest().empty();) {
    words.emplace(in.bytes(in.fixed<uint8_t>()));
  }
  return words;
}

void Runner::forbid_undefined(const std::set<uint64_t>& tolerated) {
  for (const uint64_t hash : block_hashes()) {
    is_forbidden_.push_back((hash & abi::undefined_bits) == abi::undefined_bits &&
                            !tolerated.contains(hash));
  }
}

void Runner::watch(std::span<const abi::Watch> watches) {
  abi::SequenceRun& session = memory_->session;
  watches = watches.first(std::min(watches.size(), session.watches.size()));
  std::ranges::copy(watches, session.watches.begin());
  session.watch_count = static_cast<uint32_t>(watches.size());
}

} // namespace tacit::api

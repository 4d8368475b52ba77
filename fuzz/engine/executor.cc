#include "fuzz/engine/executor.h"

#include "base/error.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include <unistd.h>

namespace tacit::fuzz {

using namespace base;

Executor::Executor(Program program, WorkingFolder& folder, Channels channels)
    : folder_(folder), channels_(channels),
      launch_(folder.launch_of(std::move(program), abi::server_role)) {
  // Putting variables back would undo a lazy binding.
  launch_.environment.emplace_back("LD_BIND_NOW=1");
  folder_.put_input("");
  serves_ = start();
  stop();
  folder_.take_files("");
  if (!serves_ || !exchange_.takes_many_inputs) {
    lifetime_ = longest_lifetime_ = 1;
  }
}

void Executor::require_counters() const {
  if (block_hashes().empty()) {
    throw Error("{}: this is not a program that was built with --tacit-fuzz by this version of "
                "tacit, or it does not start{}",
                launch_.program,
                launch_.memory == 0 ? "" : "; one with a sanitizer needs --memory 0");
  }
}

bool Executor::start() {
  constexpr std::chrono::seconds patience(5);
  process_.emplace(unchanged_sandbox(sandbox_, launch_), launch_,
                   Redirections{{input_.get(), STDIN_FILENO},
                                {output_.get(), STDOUT_FILENO},
                                {connection_.reconnect().get(), abi::socket_descriptor},
                                {connection_.memory(), abi::exchange_descriptor}});
  const bool serves = connection_.receive(*process_, launch_.time + patience).has_value();
  empty_buffer(output_);
  return serves;
}

void Executor::stop() {
  process_.reset();
  served_ = 0;
}

void Executor::ensure_started() {
  if (!process_ && !start()) {
    throw Error("{}: it no longer starts", launch_.program);
  }
}

std::optional<abi::Answer> Executor::ask(abi::Request request, std::chrono::milliseconds limit) {
  connection_.send(request);
  return connection_.receive(*process_, limit);
}

std::chrono::milliseconds Executor::short_timeout() const {
  constexpr int times_the_usual = 40;
  constexpr std::chrono::milliseconds least(10);
  const auto limit = std::chrono::ceil<std::chrono::milliseconds>(times_the_usual * spent_ /
                                                                  std::max<int64_t>(ended_, 1));
  return ended_ == 0 ? launch_.time : std::min(std::max(limit, least), launch_.time);
}

Outcome Executor::execute(std::string_view input, abi::Request request,
                          std::chrono::milliseconds limit) {
  fill_buffer(input_, input);
  folder_.put_input(input);
  if (serves_) {
    ensure_started();
  } else {
    process_.emplace(unchanged_sandbox(sandbox_, launch_), launch_,
                     Redirections{{input_.get(), STDIN_FILENO}, {output_.get(), STDOUT_FILENO}});
  }
  exchange_.hit_count = 0;
  position_ = ++served_;
  const auto begun = std::chrono::steady_clock::now();
  const std::optional<abi::Answer> answer = serves_ ? ask(request, limit) : std::nullopt;
  Outcome outcome;
  outcome.status = answer ? ExitStatus{.code = exchange_.status}
                          : process_->wait(serves_ ? std::chrono::milliseconds(0) : limit);
  if (outcome.status) {
    spent_ += std::chrono::steady_clock::now() - begun;
    ++ended_;
  }
  if (answer != abi::Answer::ready || !sandbox_ || !sandbox_->is_unchanged()) {
    stop();
  }
  outcome.output = empty_buffer(output_);
  outcome.files = folder_.take_files(input);
  outcome.keep_only(channels_);
  return outcome;
}

Outcome Executor::run(std::string_view input, bool with_short_timeout) {
  Outcome outcome = execute(input, lifetime_ == 1 ? abi::Request::run_and_exit : abi::Request::run,
                            with_short_timeout ? short_timeout() : launch_.time);
  return lifetime_ > 1 && served_ >= lifetime_ ? check_isolation(input, std::move(outcome))
                                               : outcome;
}

std::vector<uint32_t> Executor::blocks_reached() const {
  std::vector<uint32_t> blocks;
  for (const abi::Exchange::Hit hit : hits()) {
    if (hit.block < abi::max_blocks && (exchange_.hashes[hit.block] & abi::result_bit) == 0) {
      blocks.push_back(hit.block);
    }
  }
  return blocks;
}

Outcome Executor::check_isolation(std::string_view input, Outcome outcome) {
  const size_t position = position_;
  const size_t longest = longest_lifetime_;
  const std::vector<uint32_t> reached = blocks_reached();
  const std::optional<Outcome> fresh = run_in_new_process(input, outcome);
  // Once may be chance, as where an address is hashed. A target sets itself up only once.
  const bool has_missed = !is_target() && !std::ranges::includes(reached, blocks_reached());
  if (std::exchange(has_missed_blocks_, has_missed) && has_missed) {
    shorten_processes(position);
  } else if (!has_missed && longest == longest_lifetime_) {
    lifetime_ = std::min(2 * lifetime_, longest_lifetime_);
  }
  return fresh.value_or(std::move(outcome));
}

void Executor::shorten_processes(size_t position) {
  lifetime_ = longest_lifetime_ = std::max<size_t>(std::min(position, longest_lifetime_) / 2, 1);
}

std::optional<Outcome> Executor::run_in_new_process(std::string_view input, const Outcome& before) {
  const size_t position = position_;
  stop();
  Outcome outcome = execute(input, abi::Request::run_and_exit, launch_.time);
  if (outcome == before) {
    return outcome;
  }
  if (execute(input, abi::Request::run_and_exit, launch_.time) != outcome) {
    return std::nullopt;
  }
  shorten_processes(position);
  return outcome;
}

size_t Executor::mutate(uint8_t* data, size_t size, size_t max_size, uint32_t seed,
                        const Mutate& plain) {
  abi::Exchange::Mutation& mutation = exchange_.mutation;
  if (!exchange_.has_mutator || max_size > mutation.bytes.size() || size > max_size) {
    return plain(data, size, max_size);
  }
  ensure_started();
  std::memcpy(mutation.bytes.data(), data, size);
  mutation.size = static_cast<uint32_t>(size);
  mutation.max_size = static_cast<uint32_t>(max_size);
  mutation.seed = seed;
  std::optional<abi::Answer> answer = ask(abi::Request::mutate, launch_.time);
  while (answer == abi::Answer::wants_mutation) {
    const size_t room = std::min<size_t>(mutation.max_size, mutation.bytes.size());
    const size_t given = std::min<size_t>(mutation.size, room);
    mutation.size =
        room == 0 ? 0 : static_cast<uint32_t>(plain(mutation.bytes.data(), given, room));
    answer = ask(abi::Request::go_on, launch_.time);
  }
  empty_buffer(output_);
  if (answer != abi::Answer::ready) {
    stop();
    return plain(data, size, max_size);
  }
  const size_t mutated = std::min<size_t>(mutation.size, max_size);
  std::memcpy(data, mutation.bytes.data(), mutated);
  return mutated;
}

} // namespace tacit::fuzz

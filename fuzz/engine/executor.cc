#include "fuzz/engine/executor.h"

#include "base/error.h"

#include <fmt/core.h>

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

namespace tacit::fuzz {

using namespace base;

Executor::Executor(Program program, const std::filesystem::path& folder,
                   const std::string& input_name)
    : launch_(with_input_file(std::move(program), input_name)) {
  std::filesystem::create_directories(folder);
  std::filesystem::create_symlink(fmt::format("/dev/fd/{}", abi::input_descriptor),
                                  folder / input_name);
  launch_.folder = folder;
  launch_.environment.push_back(fmt::format("{}=1", abi::server_variable));
  launch_.environment.emplace_back(
      "LD_BIND_NOW=1"); // or putting variables back would undo the binding
  void* memory =
      ftruncate(memory_.get(), sizeof *exchange_) == 0
          ? mmap(nullptr, sizeof *exchange_, PROT_READ | PROT_WRITE, MAP_SHARED, memory_.get(), 0)
          : MAP_FAILED;
  if (memory == MAP_FAILED) {
    throw Error("cannot share memory with {}: {}", launch_.program, system_error());
  }
  exchange_ = static_cast<abi::Exchange*>(memory);
  serves_ = start();
}

Executor::~Executor() {
  munmap(exchange_, sizeof *exchange_);
}

std::span<const uint64_t> Executor::block_hashes() const {
  return std::span(exchange_->hashes).first(std::min<size_t>(exchange_->blocks, abi::max_blocks));
}

std::span<const abi::Exchange::Hit> Executor::hits() const {
  return std::span(exchange_->hits).first(std::min<size_t>(exchange_->hit_count, abi::max_blocks));
}

std::vector<std::string> Executor::words() const {
  std::vector<std::string> all;
  for (std::string_view rest(exchange_->words.data(),
                             std::min<size_t>(exchange_->word_bytes, exchange_->words.size()));
       !rest.empty();) {
    rest.remove_prefix(
        1 + all.emplace_back(rest.substr(1, static_cast<unsigned char>(rest[0]))).size());
  }
  return all;
}

bool Executor::start() {
  constexpr std::chrono::seconds patience(5);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot talk to {}: {}", launch_.program, system_error());
  }
  socket_ = Descriptor(ends[0]);
  process_.emplace(launch_, std::initializer_list<std::pair<int, int>>{
                                {input_.get(), STDIN_FILENO},
                                {output_.get(), STDOUT_FILENO},
                                {input_.get(), abi::input_descriptor},
                                {Descriptor(ends[1]).get(), abi::socket_descriptor},
                                {memory_.get(), abi::exchange_descriptor}});
  inputs_left_ = inputs_in_process_;
  abi::Served state{};
  const bool serves = !process_->wait(launch_.time + patience, socket_.get()) &&
                      recv(socket_.get(), &state, 1, MSG_DONTWAIT) == 1;
  empty_buffer(output_);
  return serves;
}

std::optional<abi::Served> Executor::await_answer(Behaviour& behaviour,
                                                  std::chrono::milliseconds limit) const {
  behaviour.status = process_->wait(limit, socket_.get());
  abi::Served state{};
  const ssize_t received = recv(socket_.get(), &state, 1, MSG_DONTWAIT);
  if (received == 1) {
    behaviour.status = {.code = exchange_->status};
    return state;
  }
  // A process closes its socket a little before it has ended.
  if (!behaviour.status && (received == 0 || errno != EAGAIN)) {
    behaviour.status = process_->wait(launch_.time);
  }
  return std::nullopt;
}

std::chrono::milliseconds Executor::hasty_limit() const {
  constexpr int times_the_usual = 40;
  constexpr std::chrono::milliseconds least(10);
  const auto limit = std::chrono::ceil<std::chrono::milliseconds>(times_the_usual * spent_ /
                                                                  std::max<int64_t>(ended_, 1));
  return ended_ == 0 ? launch_.time : std::min(std::max(limit, least), launch_.time);
}

Behaviour Executor::run(std::string_view input, bool in_haste) {
  const std::chrono::milliseconds limit = in_haste ? hasty_limit() : launch_.time;
  Behaviour behaviour;
  if (serves_ && inputs_left_ == 0 && !start()) {
    throw Error("{}: it no longer starts", launch_.program);
  }
  exchange_->hit_count = 0;
  fill_buffer(input_, input);
  const auto begun = std::chrono::steady_clock::now();
  if (serves_) {
    send(socket_.get(), "", 1, MSG_NOSIGNAL);
    inputs_left_ = await_answer(behaviour, limit) == abi::Served::ready ? inputs_left_ - 1 : 0;
  } else {
    behaviour.status = Confined(launch_, {{input_.get(), STDIN_FILENO},
                                          {output_.get(), STDOUT_FILENO},
                                          {input_.get(), abi::input_descriptor}})
                           .wait(limit);
  }
  if (behaviour.status) {
    spent_ += std::chrono::steady_clock::now() - begun;
    ++ended_;
  }
  behaviour.output = empty_buffer(output_);
  return behaviour;
}

std::optional<Behaviour> Executor::run_afresh(std::string_view input, const Behaviour& before) {
  inputs_left_ = 0;
  Behaviour behaviour = run(input);
  if (behaviour == before) {
    return behaviour;
  }
  inputs_left_ = 0;
  if (run(input) != behaviour) {
    return std::nullopt;
  }
  inputs_in_process_ = std::max<size_t>(inputs_in_process_ / 2, 1);
  return behaviour;
}

} // namespace tacit::fuzz

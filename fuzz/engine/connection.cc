#include "fuzz/engine/connection.h"

#include "base/error.h"

#include <cstring>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

namespace tacit::fuzz {
namespace {

/// A text has its terminator, and a number has its bytes up to the last that is not 0.
std::vector<std::string> constants_in(const abi::Exchange& exchange) {
  std::vector<std::string> all;
  for (std::string_view rest(exchange.words.data(),
                             std::min<size_t>(exchange.word_bytes, exchange.words.size()));
       !rest.empty();) {
    rest.remove_prefix(
        1 + all.emplace_back(rest.substr(1, static_cast<unsigned char>(rest[0]))).size());
  }
  return all;
}

} // namespace

Connection::Connection(size_t bytes) : bytes_(bytes) {
  void* mapped = ftruncate(memory(), static_cast<off_t>(bytes)) == 0
                     ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory(), 0)
                     : MAP_FAILED;
  if (mapped == MAP_FAILED) {
    throw base::Error("cannot share memory with the program under test: {}", base::system_error());
  }
  exchange_ = static_cast<abi::Exchange*>(mapped);
}

Connection::~Connection() {
  munmap(exchange_, bytes_);
}

base::Descriptor Connection::reconnect() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw base::Error("cannot talk to the program under test: {}", base::system_error());
  }
  socket_ = base::Descriptor(ends[0]);
  return base::Descriptor(ends[1]);
}

void Connection::send(abi::Request request) const {
  ::send(socket(), &request, 1, MSG_NOSIGNAL);
}

std::optional<abi::Answer> Connection::receive(const base::Confined& process,
                                               std::chrono::milliseconds limit) const {
  constexpr std::chrono::seconds time_to_end(1);
  const bool has_ended = process.wait(limit, socket()).has_value();
  abi::Answer answer{};
  const ssize_t received = recv(socket(), &answer, 1, MSG_DONTWAIT);
  if (received == 1) {
    return answer;
  }
  // A process closes its socket a little before it has ended.
  if (!has_ended && (received == 0 || errno != EAGAIN)) {
    process.wait(std::max<std::chrono::milliseconds>(limit, time_to_end));
  }
  return std::nullopt;
}

std::span<const uint64_t> Connection::block_hashes() const {
  return std::span(exchange_->hashes).first(std::min<size_t>(exchange_->blocks, abi::max_blocks));
}

std::span<const abi::Exchange::Hit> Connection::hits() const {
  return std::span(exchange_->hits).first(std::min<size_t>(exchange_->hit_count, abi::max_blocks));
}

std::vector<std::string> Connection::words() const {
  std::vector<std::string> all = constants_in(*exchange_);
  for (std::string& each : all) {
    each.resize(each.size() - (each.ends_with('\0') ? 1 : 0));
  }
  return all;
}

std::vector<int64_t> Connection::numbers() const {
  std::vector<int64_t> all;
  for (const std::string& each : constants_in(*exchange_)) {
    if (!each.ends_with('\0')) {
      std::memcpy(&all.emplace_back(), each.data(), std::min(each.size(), sizeof(int64_t)));
    }
  }
  return all;
}

} // namespace tacit::fuzz

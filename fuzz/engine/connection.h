// The shared memory and the socket through which a search drives the program under test.
#pragma once

#include "abi/fuzzing.h"
#include "base/confined.h"

#include <span>

namespace tacit::fuzz {

class Connection {
public:
  /// The memory begins with an Exchange, and outlasts the processes that use it.
  explicit Connection(size_t bytes = sizeof(abi::Exchange));
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  [[nodiscard]] abi::Exchange& exchange() const { return *exchange_; }
  [[nodiscard]] int memory() const { return memory_.get(); }
  [[nodiscard]] int socket() const { return socket_.get(); }
  /// Replaces the socket, and returns its other end, for a new process.
  base::Descriptor reconnect();

  void send(abi::Request request) const;
  /// Returns nothing on a timeout, or if the process closes its socket or ends.
  [[nodiscard]] std::optional<abi::Answer> receive(const base::Confined& process,
                                                   std::chrono::milliseconds limit) const;

  [[nodiscard]] std::span<const uint64_t> block_hashes() const;
  /// The constants that the code compares with.
  [[nodiscard]] std::vector<std::string> words() const;
  /// Those of the words that are no texts.
  [[nodiscard]] std::vector<int64_t> numbers() const;
  /// The blocks that the last run hit.
  [[nodiscard]] std::span<const abi::Exchange::Hit> hits() const;

private:
  size_t bytes_;
  base::Descriptor memory_ = base::make_buffer();
  base::Descriptor socket_;
  abi::Exchange* exchange_ = nullptr;
};

} // namespace tacit::fuzz

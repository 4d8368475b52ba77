// Turns the records of one run's threads into blocks of samples.
#pragma once

#include "trace/run.h"

namespace tacit {

class Decoder {
public:
  explicit Decoder(RunConsumer& consumer);
  ~Decoder();

  /// `records` are whole, and follow those last given for that thread.
  /// Throws an Error that says what is wrong, but not where.
  void add(uint32_t thread, std::string_view records);
  void finish(const Run& run);

private:
  class State;
  std::unique_ptr<State> state_;
};

/// What a thread's first record says of its run. The input is still a path, not a digest.
Run describe_stream(std::string_view records);

} // namespace tacit

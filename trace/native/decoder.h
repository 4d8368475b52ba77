// Turns the records of one run's threads into blocks of samples.
#pragma once

#include "base/limits.h"
#include "trace/model/run.h"

namespace tacit::trace {

class Decoder {
public:
  /// `expansion` is charged for what the records make it keep.
  Decoder(RunConsumer& consumer, base::Expansion& expansion);
  ~Decoder();

  /// Whole records, which follow those last given for that thread.
  struct Records {
    uint32_t thread = 0;
    std::string_view bytes;
  };
  using NextRecords = std::function<std::optional<Records>()>;

  /// Asks for records until there are none for now. Throws an Error that says what is wrong, but
  /// not where.
  void decode(const NextRecords& next);

  void finish(const Run& run);

private:
  class State;
  std::unique_ptr<State> state_;
};

/// What a thread's first record says of its run. The input is still a path, not a digest.
Run describe_stream(std::string_view records);

} // namespace tacit::trace

// Turns the records of one run's streams into blocks of samples.
#pragma once

#include "base/limits.h"
#include "trace/model/run.h"
#include "trace/native/kept_calls.h"

namespace tacit::trace {

class Decoder {
public:
  /// `expansion` is charged for what the records make it keep.
  Decoder(RunConsumer& consumer, base::Expansion& expansion);
  ~Decoder();

  /// Call before the first records of a run that was sampled.
  void set_sampling(uint32_t sampling);

  /// Whole records, which follow those last given for that thread.
  struct Records {
    uint32_t thread = 0;
    std::string_view bytes;
  };
  using NextRecords = std::function<std::optional<Records>()>;

  /// Asks for records until there are none for now. Throws an Error that says what is wrong, but
  /// not where.
  void decode(const NextRecords& next);
  void decode(Records records);
  /// Also decodes the records that were waiting for another thread's. `finish` does this too.
  void flush();

  /// The consumer gets the run with its catalogue, and with the losses that the records show.
  void finish(const Run& run);
  /// After `finish`, gives what the streams still bring to another consumer.
  void continue_with(RunConsumer& consumer);

  /// Records that give another run the entry of a call that is open here. Empty if it is not.
  std::string entry_of(abi::Call call);
  /// All the open calls. Nothing can be decoded afterwards.
  KeptCalls take_open_calls();

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace tacit::trace

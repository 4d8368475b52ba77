// Reads what a program sends in place of the calls that it kept: see abi/repeats.h.
#pragma once

#include "trace/model/call_tree.h"
#include "trace/native/row_batches.h"

#include <functional>

namespace tacit::trace {

/// Its head, and all that follows that.
std::pair<abi::PlainCall, base::ByteReader> read_plain_call(base::ByteReader& in);

/// One stream's view of its run.
struct BacklogReader {
  RowBatches& batches;
  CallTree& frames;
  /// By its number in the stream. It throws an Error if there is none.
  std::function<Samples&(uint64_t number)> function_of;
  uint32_t thread;
  uint64_t order; ///< of the stream's next event; a gap accounts for these calls

  /// Tells the objects' watchers. A use's frame knows of one caller at most.
  void read_uses(std::string_view bytes);
  /// Adds two rows for each call, with its count as their weight.
  void read_repeats(std::string_view bytes);

private:
  const Frame* frame_of(Samples& samples, const abi::Use& use);
};

} // namespace tacit::trace

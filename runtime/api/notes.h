// The log of the results of a sequence's calls. Each entry is a *note*. The stubs write to it too.
#pragma once

#include "abi/interpreter.h"

#include <optional>

namespace tacit::runtime {

class Notes {
public:
  void start(abi::SequenceRun& session);
  /// Only what happens between `begin_call` and `end_call` is logged, which leaves out calls in a
  /// loop.
  void begin_call();
  void end_call(abi::CallReport report);

  void add(abi::Note note, const void* bytes, size_t size);
  void add_number(abi::Note note, int64_t number);
  /// The call's result, if that was a number.
  [[nodiscard]] std::optional<int64_t> number() const { return number_; }

  bool has_thrown;

private:
  abi::SequenceRun* session_;
  size_t size_; ///< 0 between calls
  std::optional<int64_t> number_;
};

inline constinit Notes notes{};

} // namespace tacit::runtime

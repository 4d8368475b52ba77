// Tells a session's programs what to record of each function: see abi::Choices.
#pragma once

#include "abi/wire.h"
#include "trace/model/description.h"
#include "trace/model/run.h"

namespace tacit::trace {

class Chooser {
public:
  /// Takes the rings that it needs, so no program may have started. With a `reader`, which gets no
  /// run and only says what its like need, programs count their repeated calls.
  Chooser(abi::Session& session, Choose choose, std::unique_ptr<RunConsumer> reader);

  /// Once there is no room left, functions are recorded whole.
  void answer(std::string_view offered);

private:
  abi::Choices& choices_;
  Choose choose_;
  std::unique_ptr<RunConsumer> reader_;
  size_t entries_ = 0;
  size_t bytes_ = alignof(abi::CallShape);
};

} // namespace tacit::trace

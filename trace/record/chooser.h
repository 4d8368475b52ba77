// Tells a session's programs what to record of each function: see abi::Choices.
#pragma once

#include "abi/wire.h"
#include "trace/model/description.h"

namespace tacit::trace {

class Chooser {
public:
  /// Takes the rings that it needs, so no program may have started.
  Chooser(abi::Session& session, Choose choose);

  /// Once there is no room left, functions are recorded whole.
  void answer(std::string_view offered);

private:
  abi::Choices& choices_;
  Choose choose_;
  size_t entries_ = 0;
  size_t bytes_ = alignof(abi::Function);
};

} // namespace tacit::trace

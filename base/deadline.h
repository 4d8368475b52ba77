// When a search must end: after its time, or at the first Ctrl-C. A second one ends tacit.
#pragma once

#include <chrono>

namespace tacit::base {

class Deadline {
public:
  explicit Deadline(double seconds);

  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  /// In seconds. 0 once a signal has come.
  [[nodiscard]] double left() const;
  [[nodiscard]] static bool was_interrupted();

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double seconds_;
};

} // namespace tacit::base

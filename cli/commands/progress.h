// One line on a terminal that says how far long work has come. Nothing is printed in a pipe.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

namespace tacit::cli {

class Progress {
public:
  Progress();
  /// Erases the line.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Several threads may call this at once.
  void show(std::string_view activity, size_t done, size_t total);

  /// Calls `text` only now and then. An empty text prints nothing.
  void print(const std::function<std::string()>& text);
  [[nodiscard]] bool is_shown() const { return is_terminal_; }

private:
  bool is_terminal_;
  bool has_printed_ = false;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point next_;
};

} // namespace tacit::cli

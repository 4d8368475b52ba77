// One line on a terminal that says how far long work has come. Nothing is printed in a pipe.
#pragma once

#include "trace/sources.h"

#include <chrono>
#include <mutex>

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

private:
  friend void read_with_progress(const trace::Sources& sources,
                                 const trace::MakeConsumer& make_consumer);
  void print(const std::function<std::string()>& text);

  bool is_terminal_;
  bool has_printed_ = false;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point next_;
};

void read_with_progress(const trace::Sources& sources, const trace::MakeConsumer& make_consumer);

} // namespace tacit::cli

// The inputs of a program that reads a file, as libFuzzer makes them.
#pragma once

#include "fuzz/input_source.h"

namespace tacit::fuzz {

class FileSource : public InputSource {
public:
  explicit FileSource(Search& search) : search_(search) {}

  [[nodiscard]] const base::Deadline& deadline() const override { return search_.deadline(); }
  void show_progress(const std::string& text) const override { search_.settings().progress(text); }
  void start() override;
  void stop() override { search_.stop_workers(); }
  [[nodiscard]] uint64_t count_tried() const override { return search_.count_tried(); }
  Inputs take_new(const IsOver& is_over) override;
  void build_on(const std::string& input) override;
  [[nodiscard]] Inputs examples() const override { return search_.seeds(); }
  Inputs draw_edits(size_t count) override { return search_.draw_edits(count); }
  /// Inputs that do not end well are reported to the search as failures.
  Inputs record(const Inputs& inputs, const trace::Choose& choose,
                const trace::MakeConsumer& consumer, const IsOver& is_over) override;
  std::string keep(const std::string& input, std::string_view kind,
                   const FirstWanted& first_wanted) override;

private:
  Search& search_;
  bool has_given_empty_input_ = false;
};

} // namespace tacit::fuzz

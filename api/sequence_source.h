// Valid sequences of calls, as the inputs from which a spec is learned and on which it is checked.
#pragma once

#include "api/contract.h"
#include "api/subject.h"

#include <future>

namespace tacit::api {

class SequenceSource : public fuzz::InputSource {
public:
  using Keep = std::function<std::string(const std::string& name, std::string_view source)>;

  /// A sequence whose own call breaks `contract` is misuse.
  SequenceSource(Subject& subject, const Settings& settings, const spec::Spec& contract,
                 double seconds, Keep keep);
  ~SequenceSource() override;

  [[nodiscard]] const base::Deadline& deadline() const override { return deadline_; }
  void show_progress(const std::string& text) const override { settings_.progress(text); }
  void start() override;
  void stop() override;
  [[nodiscard]] uint64_t count_tried() const override { return subject_.exploration().tried; }
  fuzz::Inputs take_new(const fuzz::IsOver& is_over) override;
  void build_on(const std::string& input) override;
  [[nodiscard]] fuzz::Inputs examples() const override { return {}; }
  fuzz::Inputs draw_edits(size_t count) override;
  fuzz::Inputs record(const fuzz::Inputs& inputs, const trace::Choose& choose,
                      const trace::MakeConsumer& consumer, const fuzz::IsOver& is_over) override;
  std::string keep(const std::string& input, std::string_view kind,
                   const fuzz::FirstWanted& first_wanted) override;

private:
  /// Encodes as inputs the sequences that are valid and meet the preconditions.
  fuzz::Inputs admit(std::span<const Sequence> sequences, const fuzz::IsOver& is_over);

  Subject& subject_;
  const Settings& settings_;
  Contract contract_;
  base::Deadline deadline_;
  Keep keep_;
  Runner reference_;
  Random rng_;
  Generator generator_;
  std::map<std::string, Sequence> sequences_; ///< by their inputs
  Recorder recorder_;
  size_t taken_ = 0;
  std::atomic<bool> is_stopped_ = false;
  std::vector<std::future<void>> workers_;
};

} // namespace tacit::api

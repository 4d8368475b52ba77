// Checks sequences against a spec's rules for valid use: its enforced preconditions, and its rules
// on the order of calls.
#pragma once

#include "api/driver/build.h"
#include "api/driver/encoding.h"
#include "fuzz/input_source.h"

#include <deque>

namespace tacit::api {

/// Runs sequences with the probes on.
class Recorder {
public:
  /// Links a second driver, which can be recorded.
  Recorder(Build& build, const BuildSettings& settings);

  static std::string input_of(const Sequence& sequence, const Library& library);
  /// As fuzz::InputSource::record.
  fuzz::Inputs record(const fuzz::Inputs& inputs, const trace::Choose& choose,
                      const trace::MakeConsumer& consumer, const fuzz::IsOver& is_over);

private:
  base::Launch driver_;
  std::filesystem::path runtime_;
  std::deque<std::optional<base::Sandbox>> sandboxes_;
};

class Contract {
public:
  explicit Contract(spec::Spec spec);

  [[nodiscard]] bool is_empty() const { return spec_.invariants.empty(); }
  /// For each input that ended well, by index: the location of a line that one of its own calls
  /// breaks, such as "lib.tacit:12", or else an empty text.
  std::map<size_t, std::string> check(Recorder& recorder, const fuzz::Inputs& inputs,
                                      const fuzz::IsOver& is_over) const;

private:
  [[nodiscard]] std::string broken_line(const checker::RunReport& run) const;

  spec::Spec spec_;
};

} // namespace tacit::api

#include "api/sequence_source.h"

#include "api/code/test_file.h"
#include "api/confirmation.h"
#include "api/search/shrinking.h"
#include "api/search/validity.h"
#include "base/text.h"
#include "compare/report/report.h"

#include <fmt/core.h>

namespace tacit::api {
namespace {

/// Recording a call costs far more than making it.
constexpr uint64_t max_recorded_microseconds = 10'000;

/// Drops the calls whose results depend on addresses, as a hash's do.
void drop_noise(Sequence& sequence, Runner& reference, Corpus& corpus) {
  const Outcome first = reference.run(sequence);
  const Outcome second = reference.run(sequence, {paints[1]});
  std::vector<bool> varies(sequence.size());
  for (size_t i = 0; i < std::min(first.calls.size(), second.calls.size()); ++i) {
    varies[i] = first.calls[i].notes != second.calls[i].notes;
    corpus.note_variation(sequence[i].operation, varies[i]);
  }
  erase_calls(sequence, varies);
}

/// A loop keeps only its last products, a call keeps only one of its outputs, and a call that fails
/// may not take what it was given. Such a leak is the sequence's own, and not the library's.
bool may_leak_by_itself(const Sequence& sequence, Runner& reference, const Library& library) {
  const auto may_lose_an_object = [&](const Call& call) {
    const Operation& operation = library.operation_of(call);
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Value& parameter = operation.parameters[i];
      if ((i > 0 && library.usage.consumes(call.operation, i)) ||
          (!is_input(parameter) && &parameter != product_of(operation))) {
        return true;
      }
    }
    return call.iterations != 0;
  };
  return std::ranges::any_of(sequence, may_lose_an_object) &&
         reference.run(sequence, {.rounds = 2}).live_blocks > 0;
}

} // namespace

SequenceSource::SequenceSource(Subject& subject, const Settings& settings,
                               const spec::Spec& contract, double seconds, Keep keep)
    : subject_(subject), settings_(settings), contract_(contract), deadline_(seconds),
      keep_(std::move(keep)), reference_(subject.build(0).driver(), subject.library()),
      rng_(settings.seed), generator_(subject.library(), subject.exploration().grammar,
                                      subject.exploration().vocabulary, rng_),
      recorder_(subject.build(0), settings.build) {}

SequenceSource::~SequenceSource() {
  is_stopped_ = true;
}

void SequenceSource::start() {
  for (size_t thread = 0; thread < std::max<size_t>(subject_.threads() / 2, 1); ++thread) {
    workers_.push_back(std::async(std::launch::async, [this, thread] {
      while (!is_stopped_) {
        subject_.explorer(thread).step();
      }
    }));
  }
}

void SequenceSource::stop() {
  is_stopped_ = true;
  for (std::future<void>& worker : std::exchange(workers_, {})) {
    worker.get();
  }
}

fuzz::Inputs SequenceSource::admit(std::span<const Sequence> sequences,
                                   const fuzz::IsOver& is_over) {
  fuzz::Inputs inputs;
  for (const Sequence& sequence : sequences) {
    const std::optional<Sequence> valid =
        is_over() ? std::nullopt
                  : make_valid(sequence, reference_, subject_.library(), max_recorded_microseconds);
    if (valid && !may_leak_by_itself(*valid, reference_, subject_.library())) {
      sequences_.emplace(inputs.emplace_back(Recorder::input_of(*valid, subject_.library())),
                         *valid);
    }
  }
  if (contract_.is_empty()) {
    return inputs;
  }
  fuzz::Inputs admitted;
  for (const auto& [index, broken_line] : contract_.check(recorder_, inputs, is_over)) {
    if (broken_line.empty()) {
      admitted.push_back(inputs[index]);
    }
  }
  return admitted;
}

fuzz::Inputs SequenceSource::take_new(const fuzz::IsOver& is_over) {
  constexpr size_t most_at_once = 200;
  std::vector<Sequence> found = subject_.exploration().corpus.sequences_from(taken_, most_at_once);
  taken_ += found.size();
  // The new coverage may have come from an observer.
  const std::vector<OperationStats> operation_stats =
      subject_.exploration().corpus.operation_stats();
  for (Sequence& each : found) {
    generator_.add_observers(
        each, [&](uint32_t operation) { return operation_stats[operation].is_safe(); });
    drop_noise(each, reference_, subject_.exploration().corpus);
  }
  return admit(found, is_over);
}

void SequenceSource::build_on(const std::string& input) {
  Sequence sequence = sequences_.at(input);
  while (!sequence.back().arguments.empty() && sequence.back().arguments[0].is_consumed) {
    sequence.pop_back();
  }
  subject_.exploration().corpus.add({.sequence = std::move(sequence)}, 1);
}

fuzz::Inputs SequenceSource::draw_edits(size_t count) {
  const std::span<const Sequence> seeds = subject_.exploration().seeds;
  std::vector<Sequence> drawn(count);
  for (Sequence& each : drawn) {
    each = seeds.empty() ? Sequence() : rng_.pick(seeds);
    generator_.mutate(each, seeds.empty() ? Sequence() : rng_.pick(seeds), {});
  }
  return admit(drawn, base::Deadline::was_interrupted);
}

fuzz::Inputs SequenceSource::record(const fuzz::Inputs& inputs, const trace::Choose& choose,
                                    const trace::MakeConsumer& consumer,
                                    const fuzz::IsOver& is_over) {
  return recorder_.record(inputs, choose, consumer, is_over);
}

std::string SequenceSource::keep(const std::string& input, std::string_view kind,
                                 const fuzz::FirstWanted& first_wanted) {
  constexpr double seconds = 5;
  const Library& library = subject_.library();
  Sequence smallest = sequences_.at(input);
  const auto is_wanted = [&](const Sequence& each) {
    const fuzz::Inputs inputs = admit({&each, 1}, base::Deadline::was_interrupted);
    const bool breaks = !inputs.empty() && first_wanted(inputs).has_value();
    smallest = breaks ? sequences_.at(inputs[0]) : smallest;
    return breaks;
  };
  shrink(sequences_.at(input), library, is_wanted, seconds);
  const Outcome outcome = reference_.run(smallest);
  const std::string source = test_source(
      {smallest, outcome, {}, {"Build this with tacit-cc, and run it under tacit check."}},
      library.interface, library.usage);
  const std::string file = keep_(
      test_name(fmt::format("{}_{:08x}", kind, static_cast<uint32_t>(base::hash_text(source))),
                library.interface),
      source);
  return fmt::format("  in these calls, which are in {}\n{}", base::printable(file),
                     compare::indent_source(source));
}

} // namespace tacit::api

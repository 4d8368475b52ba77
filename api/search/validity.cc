// The cleanup is found by search, since nothing says which function frees what. Each move calls a
// possible destructor on a live object, and is kept if the sequence still ends well and makes
// progress toward an empty heap.
#include "api/search/validity.h"

#include "api/model/standard.h"

#include <algorithm>

namespace tacit::api {
namespace {

class CleanupSearch {
public:
  CleanupSearch(Runner& reference, const Library& library, size_t own_calls)
      : reference_(reference), library_(library), own_calls_(own_calls) {
    for (uint32_t i = 0; i < library.interface.operations.size(); ++i) {
      if (library.usage.may_dispose(i)) {
        candidates_.push_back(i);
      }
    }
    // The library's own destructors come before `free`, and those that the tests use come first.
    std::ranges::stable_sort(candidates_, std::greater(), [&](uint32_t each) {
      return std::pair(library.usage.of(each).parameters[0].final_uses,
                       !is_free(library.interface.operations[each]));
    });
  }

  /// A depth-first search, which tries the call that frees the most first.
  bool complete(Sequence& sequence, const Outcome& outcome) {
    if (outcome.live_blocks == 0) {
      return true;
    }
    std::vector<std::pair<Call, Outcome>> moves;
    for (CallIndex object = 0; object < sequence.size(); ++object) {
      add_moves(sequence, outcome, object, moves);
    }
    std::ranges::stable_sort(moves, {}, [](const auto& each) { return each.second.live_blocks; });
    for (const auto& [call, next] : moves) {
      sequence.push_back(call);
      if (complete(sequence, next)) {
        return true;
      }
      sequence.pop_back();
    }
    // Blocks that no object leads to were leaked by the library or by a loop, and cannot be freed.
    return moves.empty() && outcome.live_blocks == outcome.lost_blocks && trials_left_ > 0;
  }

  std::optional<Outcome> run(const Sequence& sequence) {
    if (--trials_left_ < 0) {
      return std::nullopt;
    }
    Outcome outcome = reference_.run(sequence, {.rounds = 2, .limit = limit_});
    limit_ = sequence.size() == own_calls_ ? time_for(outcome) : limit_;

    return outcome.ended_well() && (sequence.empty() || outcome.calls.back().was_made())
               ? std::optional(std::move(outcome))
               : std::nullopt;
  }

private:
  [[nodiscard]] std::vector<uint32_t> disposals_for(const Operation& producer,
                                                    bool is_new_block) const {
    const Value* product = product_of(producer);
    std::vector<uint32_t> fitting;
    std::ranges::copy_if(candidates_, std::back_inserter(fitting), [&](uint32_t each) {
      const Value& parameter = library_.interface.operations[each].parameters[0];
      return library_.interface.fits(producer, parameter) &&
             (product->kind == Kind::object || is_new_block);
    });
    const auto is_usual = [&](uint32_t each) {
      return library_.usage.disposes(each) && !library_.interface.operations[each].header.empty();
    };
    if (product != nullptr && product->kind == Kind::object &&
        std::ranges::any_of(fitting, is_usual)) {
      std::erase_if(fitting, std::not_fn(is_usual));
    }
    // A C struct that no function destroys is passed to `free`.
    if (fitting.empty() && !library_.interface.is_cxx && product != nullptr &&
        product->kind == Kind::object && is_held_by_pointer(*product)) {
      std::ranges::copy_if(candidates_, std::back_inserter(fitting), [&](uint32_t each) {
        return is_free(library_.interface.operations[each]);
      });
    }
    return fitting;
  }

  void add_moves(Sequence& sequence, const Outcome& outcome, CallIndex object,
                 std::vector<std::pair<Call, Outcome>>& moves) {
    const Operation& producer = library_.operation_of(sequence[object]);
    for (const uint32_t disposal : disposals_for(producer, outcome.calls[object].is_new_block)) {
      const Call call{disposal, {{.is_consumed = true, .object = object}}};
      sequence.push_back(call);
      std::optional<Outcome> next = run(sequence);
      sequence.pop_back();
      // Dropping one of several references frees nothing yet.
      if (next && (next->live_blocks < outcome.live_blocks ||
                   (library_.usage.disposes(disposal) &&
                    library_.interface.operations[disposal].result.kind == Kind::nothing))) {
        moves.emplace_back(call, std::move(*next));
      }
    }
  }

  Runner& reference_;
  const Library& library_;
  size_t own_calls_;
  std::chrono::milliseconds limit_{1000};
  std::vector<uint32_t> candidates_;
  int trials_left_ = 300;
};

} // namespace

std::vector<CallIndex> drop_unmade_calls(Sequence& sequence, const Outcome& outcome) {
  std::vector<bool> is_doomed(sequence.size(), true);
  for (size_t i = 0; i < std::min(sequence.size(), outcome.calls.size()); ++i) {
    is_doomed[i] = !outcome.calls[i].was_made() ||
                   (sequence[i].iterations != 0 && outcome.calls[i].status == Status::threw);
  }
  return erase_calls(sequence, is_doomed);
}

bool add_cleanup(Sequence& sequence, Runner& reference, const Library& library) {
  CleanupSearch search(reference, library, sequence.size());
  const std::optional<Outcome> outcome = search.run(sequence);
  return outcome && search.complete(sequence, *outcome);
}

bool is_steady(const Sequence& sequence, Runner& reference, const Trial& trial) {
  std::optional<Outcome> first;
  for (const uint8_t paint : paints) {
    const Outcome outcome = reference.run(
        sequence,
        {.paint = paint, .rounds = trial.rounds, .limit = trial.limit, .needs_new_process = true});
    first = first.value_or(outcome);
    if (!outcome.ended_well() || !std::ranges::all_of(outcome.calls, &CallOutcome::was_made) ||
        !std::ranges::equal(outcome.calls, first->calls, {}, &CallOutcome::notes,
                            &CallOutcome::notes)) {
      return false;
    }
  }
  return true;
}

std::optional<Sequence> make_valid(Sequence sequence, Runner& reference, const Library& library,
                                   uint64_t microseconds) {
  const Outcome outcome = reference.run(sequence);
  drop_unmade_calls(sequence, outcome);
  normalize(sequence, library.interface);
  const bool is_valid = outcome.ended_well() && outcome.microseconds <= microseconds &&
                        !sequence.empty() && library.usage.initializes_structs_first(sequence) &&
                        is_steady(sequence, reference) && add_cleanup(sequence, reference, library);
  return is_valid ? std::optional(std::move(sequence)) : std::nullopt;
}

} // namespace tacit::api

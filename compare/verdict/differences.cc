// A test that was not edited does the same in both versions, so all that it observes must be the
// same.
//
// In an edited test, a call is compared if it has the same inputs, and its objects have the same
// history. A call that depends on no history is compared with a matching call in any test.
#include "compare/verdict/differences.h"

#include "base/text.h"
#include "compare/verdict/alignment.h"
#include "compare/verdict/outputs.h"

#include <fmt/core.h>

#include <ranges>

namespace tacit::compare {

using namespace base;
using abi::Event;
using abi::Facet;

namespace {

constexpr uint64_t several_times = 4;

std::vector<CallIndex> calls_within(const Test& test, CallIndex parent) {
  std::vector<CallIndex> calls;
  const auto end =
      parent == no_call ? static_cast<CallIndex>(test.calls.size()) : test.calls[parent].end;
  for (CallIndex i = parent + 1; i < end; i = std::max(test.calls[i].end, i + 1)) {
    calls.push_back(i);
  }
  return calls;
}

bool is_always_there(const Facet& facet) {
  return facet.root() >= abi::errno_root && facet.member() == 0;
}

/// From the roots of a function's parameters to the new ones, if its signature has changed.
using KeptParameters = std::optional<std::map<uint8_t, uint8_t>>;

std::optional<uint64_t> new_key_of(const Facet& facet, const KeptParameters& kept) {
  if (!kept || facet.root() >= abi::result_root) {
    // This facet names an argument by its number, which may have changed.
    return kept && facet.member() == Facet::identity ? std::nullopt : std::optional(facet.key);
  }
  const auto found = kept->find(facet.root());
  return found == kept->end() ? std::nullopt : std::optional(facet.member() | found->second);
}

/// What remains of an object that the base has destroyed is not compared.
bool is_disposed(uint8_t root, std::span<const Facet> old) {
  return std::ranges::count(old, root | Facet::disposed, &Facet::key) > 0;
}

/// Calls `differs` with the old and the new key of each differing facet. Returns whether all could
/// be compared whole.
template <typename Differs>
bool compare_facets(std::span<const Facet> old, std::span<const Facet> now,
                    const KeptParameters& kept, Differs differs) {
  bool is_whole = true;
  for (const Facet& facet : old) {
    const std::optional<uint64_t> key = new_key_of(facet, kept);
    const auto other = key ? std::ranges::find(now, *key, &Facet::key) : now.end();
    if (other == now.end()) {
      // A facet that only one version has is an added field, or is reached through a value that
      // differs.
      if (is_always_there(facet)) {
        differs(facet.key, facet.key);
      }
      is_whole = is_whole && (key || facet.member() == 0);
    } else if (facet.coverage() != other->coverage() || facet.coverage() == Facet::coverage_mask) {
      is_whole = false;
    } else if (facet.digest != other->digest && !is_disposed(facet.root(), old)) {
      differs(facet.key, other->key);
    } else {
      is_whole = is_whole && facet.is_whole();
    }
  }
  for (const Facet& facet : now) {
    if (is_always_there(facet) && std::ranges::count(old, facet.key, &Facet::key) == 0) {
      differs(facet.key, facet.key);
    }
  }
  return is_whole;
}

/// Whether one of the first few of those calls matches it.
bool comes_soon(const Call& call, const Test& test, std::span<const CallIndex> calls) {
  constexpr size_t most_looked_at = 64;
  return std::ranges::any_of(calls | std::views::take(most_looked_at), [&](CallIndex each) {
    return test.calls[each].function() == call.function() &&
           test.calls[each].inputs() == call.inputs();
  });
}

bool gives_the_same(const Call& old, const Call& now) {
  bool is_same = true;
  compare_facets(old.facets(), now.facets(), std::nullopt,
                 [&](uint64_t /*key*/, uint64_t /*new_key*/) { is_same = false; });
  return is_same;
}

std::string describe(const Ending& ending) {
  switch (ending.kind) {
  case Ending::Kind::exited:
    return fmt::format("exited with {}", ending.code);
  case Ending::Kind::killed:
    return "died of " + (ending.code == 0 ? "a signal" : signal_name(ending.code));
  case Ending::Kind::hung:
    return "hung";
  default:
    return "come to its end";
  }
}

/// Whether nothing but the call's inputs can affect it.
bool depends_only_on_inputs(const Call& call, CallIndex index) {
  return call.exit != nullptr && call.reads == 0 && call.failed_allocations() == 0 &&
         !call.has(Event::is_callback) && !call.has(Event::has_hidden_inputs) &&
         !call.has(Event::uses_globals) && call.end == index + 1;
}

uint64_t input_key_of(const Test& test, const Call& call) {
  return mix_hash(mix_hash(mix_hash(test.program, call.function()), call.signature()),
                  call.inputs());
}

struct UnmatchedCall {
  const Test* test;
  CallIndex index;
};

/// The calls that depend only on their inputs, and have no counterpart yet.
struct UnmatchedCalls {
  std::vector<UnmatchedCall> before;
  std::vector<UnmatchedCall> after;

  static void add(const Test& test, const std::vector<bool>& is_matched,
                  std::vector<UnmatchedCall>& to) {
    for (CallIndex i = 0; i < std::ssize(test.calls); ++i) {
      if ((is_matched.empty() || !is_matched[i]) && depends_only_on_inputs(test.calls[i], i)) {
        to.push_back({&test, i});
      }
    }
    for (CallIndex i = 0; i < std::ssize(test.other_calls); ++i) {
      if (depends_only_on_inputs(test.other_calls[i], i)) {
        to.push_back({&test, other_index(i)});
      }
    }
  }
};

class TestComparer {
public:
  TestComparer(TestPair tests, const Edits& edits, Discrepancies& result)
      : tests_(tests), old_(*tests.before), now_(*tests.after), edits_(edits), result_(result),
        old_matched_(old_.calls.size()), new_matched_(now_.calls.size()) {
    for (const auto& [file, digest] : old_.reads) {
      const auto found = now_.reads.find(file);
      has_other_data_ = has_other_data_ || (found != now_.reads.end() && found->second != digest);
    }
    is_same_test_ =
        old_.test_sources == now_.test_sources && old_.key == now_.key && !has_other_data_;
    makes_same_calls_ = is_same_test_ && old_.program_sources == now_.program_sources;
  }

  void run(UnmatchedCalls& loose) {
    compare_calls_within(no_call, no_call);
    compare_folded();
    const auto counts = [this](const std::vector<bool>& matched) {
      return [this, &matched](CallIndex call) {
        return (is_same_test_ && !has_left_script_ && !old_.is_framework) ||
               (call != no_call && matched[call]);
      };
    };
    compare_outputs(tests_, counts(old_matched_), counts(new_matched_), edits_, result_.all);
    compare_endings();
    if (is_same_test_) {
      compare_costs({no_call, no_call}, {old_.total_work(), now_.total_work()},
                    {old_.depth, now_.depth});
    }
    if (is_same_test_ || (!has_diverged_ && !old_.calls.empty())) {
      compare_leaks();
    }
    result_.unmatched_calls += std::ranges::count(old_matched_, false);
    UnmatchedCalls::add(old_, old_matched_, loose.before);
    UnmatchedCalls::add(now_, new_matched_, loose.after);
  }

private:
  using Indices = std::pair<CallIndex, CallIndex>;
  using Counts = std::pair<uint64_t, uint64_t>;

  [[nodiscard]] bool has_same_inputs(const Call& old, const Call& now) const {
    return (old.signature() != now.signature() || old.inputs() == now.inputs()) &&
           (!has_other_data_ || old.reads == now.reads);
  }

  [[nodiscard]] std::vector<uint64_t> tokens_of(const Test& test,
                                                std::span<const CallIndex> calls) const {
    std::vector<uint64_t> tokens;
    for (const CallIndex index : calls) {
      const Call& call = test.calls[index];
      tokens.push_back(
          mix_hash(mix_hash(mix_hash(call.function(), call.inputs()), call.failed_allocations()),
                   has_other_data_ ? call.reads : 0));
    }
    return tokens;
  }

  void compare_calls_within(CallIndex old_parent, CallIndex new_parent) {
    const std::vector<CallIndex> old = calls_within(old_, old_parent);
    const std::vector<CallIndex> now = calls_within(now_, new_parent);
    size_t same = 0;
    for (; same < std::min(old.size(), now.size()); ++same) {
      const Call& one = old_.calls[old[same]];
      const Call& other = now_.calls[now[same]];
      const bool is_renamed = one.signature() == other.signature() &&
                              edits_.is_replaced(one.function(), other.function());
      // A macro may have added a call to the test, or taken one out.
      if (makes_same_calls_ && result_.all.size() == found_before_ &&
          !has_same_inputs(one, other) && edits_.has_edited_header() &&
          (old.size() != now.size() || comes_soon(one, now_, std::span(now).subspan(same)) ||
           comes_soon(other, old_, std::span(old).subspan(same)))) {
        treat_as_edited();
      }
      if ((one.function() != other.function() && !is_renamed) ||
          !(makes_same_calls_ || has_same_inputs(one, other))) {
        break;
      }
      if (one.failed_allocations() != other.failed_allocations() && one.exit != nullptr &&
          other.exit != nullptr) {
        note_other_failed_allocations();
        break;
      }
      compare_calls({old[same], now[same]});
    }
    compare_call_sequences(old_parent, same < old.size() ? old_.calls[old[same]].function() : 0,
                           same < now.size() ? now_.calls[now[same]].function() : 0);
    compare_rest(std::span(old).subspan(same), std::span(now).subspan(same));
  }

  /// Unless a header has changed what it calls, an unedited test makes other calls only if it has
  /// seen different results.
  void compare_call_sequences(CallIndex parent, abi::Name old, abi::Name now) {
    const auto is_tests_own = [this](abi::Name function) {
      return function == 0 || edits_.is_named_in_both(function);
    };
    const auto text = [this](abi::Name function) {
      return function == 0 ? "none" : edits_.text_of(function);
    };
    const bool is_test_unchanged = makes_same_calls_ && !edits_.has_edited_header();
    const bool crashes_alike = old_.ending.is_crash() == now_.ending.is_crash();
    if (old != now && is_test_unchanged && is_tests_own(old) && is_tests_own(now) &&
        crashes_alike) {
      result_.all.push_back({.tests = tests_,
                             .subject = {Observed::call_sequence, parent},
                             .change = Change{"next call", text(now), text(old)}});
    }
  }

  void compare_rest(std::span<const CallIndex> old, std::span<const CallIndex> now) {
    std::vector<Gap> gaps = align(tokens_of(old_, old), tokens_of(now_, now));
    gaps.push_back({old.size(), old.size(), now.size(), now.size()});
    for (size_t i = 0, k = 0; const Gap& gap : gaps) {
      for (; i < gap.old_begin; ++i, ++k) {
        compare_calls({old[i], now[k]});
      }
      for (; i < gap.old_end; ++i) {
        pass_over(old_.calls[old[i]], old[i], last_unmatched_.first);
      }
      for (; k < gap.new_end; ++k) {
        pass_over(now_.calls[now[k]], now[k], last_unmatched_.second);
      }
    }
  }

  void pass_over(const Call& call, CallIndex index, CallIndex& last_unmatched) {
    if (!call.has(Event::writes_nothing)) {
      has_diverged_ = true;
      last_unmatched = index;
    }
  }

  /// From here on, the test is compared as if it had been edited.
  void treat_as_edited() {
    has_left_script_ = true;
    makes_same_calls_ = false;
  }

  void note_other_failed_allocations() {
    result_.tests_with_other_failed_allocations += has_left_script_ ? 0 : 1;
    treat_as_edited();
  }

  /// Whether a call whose allocation failed now returns what the base returned when it was retried
  /// with enough memory.
  [[nodiscard]] bool has_recovered_from_failed_allocation(Indices indices) const {
    const Call& old = old_.calls[indices.first];
    const Call& now = now_.calls[indices.second];
    if (old.failed_allocations() == 0 || now.exit == nullptr || gives_the_same(old, now)) {
      return false;
    }
    constexpr size_t most_looked_at = 1000;
    const auto later = old_.calls | std::views::drop(old.end) | std::views::take(most_looked_at);
    const auto retry = std::ranges::find_if(later, [&](const Call& each) {
      return each.function() == old.function() && each.inputs() == old.inputs() &&
             each.exit != nullptr && each.failed_allocations() == 0;
    });
    return retry != later.end() && gives_the_same(*retry, now);
  }

  void compare_calls(Indices indices) {
    const Call& old = old_.calls[indices.first];
    const Call& now = now_.calls[indices.second];
    if (!makes_same_calls_ &&
        (old.birth() <= last_unmatched_.first || now.birth() <= last_unmatched_.second)) {
      return;
    }
    if (has_recovered_from_failed_allocation(indices)) {
      note_other_failed_allocations();
      pass_over(old, indices.first, last_unmatched_.first);
      pass_over(now, indices.second, last_unmatched_.second);
      return;
    }
    old_matched_[indices.first] = true;
    new_matched_[indices.second] = true;
    compare_callbacks(indices);
    if (old.exit != nullptr && now.exit != nullptr) {
      compare_values(indices);
      compare_costs(indices, {old.work(), now.work()}, {old.depth(), now.depth()});
    } else if ((old.exit != nullptr || now.exit != nullptr) && !old_.ending.is_crash() &&
               !now_.ending.is_crash()) {
      const auto text = [](const Call& call) {
        return call.exit == nullptr ? "ended within that call" : "gone on";
      };
      result_.all.push_back({tests_,
                             {Observed::ending, indices.first},
                             indices.second,
                             false,
                             has_diverged_,
                             Change{"", text(now), text(old)}});
    }
    constexpr CallIndex calls_in_memory = 1 << 14;
    if (indices.first % calls_in_memory == 0) {
      old_.release_pages();
      now_.release_pages();
    }
  }

  /// Whether no other call involves its objects. If one does, they are handles.
  bool is_for_the_caller(CallIndex index) {
    if (histories_.empty()) {
      for (const Call& call : old_.calls) {
        ++histories_[call.birth()];
      }
    }
    return histories_[old_.calls[index].birth()] == 1 && !old_.calls[index].has(Event::is_callback);
  }

  /// A public variable may have differed before the call. That is reported once, unless the test
  /// may have set it.
  bool begins_here(uint64_t key, const Call& old, const Call& now) {
    const auto digest_before = [key](const Call& call) {
      const std::span<const Facet> all = call.variables_before();
      const auto found = std::ranges::find(all, key, &Facet::key);
      return found == all.end() ? 0 : found->digest;
    };
    const bool is_first = differing_variables_.insert(key).second;
    return digest_before(old) == digest_before(now) || (is_first && makes_same_calls_);
  }

  void note_half_walked(const Call& old, const Call& now) {
    const auto is_output = [](const Facet& each) {
      return each.root() < abi::result_root || each.root() == abi::global_root;
    };
    if (old.has(Event::writes_nothing) != now.has(Event::writes_nothing) &&
        std::ranges::any_of((old.has(Event::writes_nothing) ? now : old).facets(), is_output)) {
      result_.half_walked_functions.insert({old.function(), now.function()});
    }
  }

  void compare_values(Indices indices) {
    const Call& old = old_.calls[indices.first];
    const Call& now = now_.calls[indices.second];
    // What an edited callback answers is not known.
    const bool is_doubtful = has_diverged_ || (!makes_same_calls_ && old.end > indices.first + 1);
    KeptParameters kept;
    if (old.signature() != now.signature()) {
      kept = edits_.kept_parameters(old.entity(), now.entity());
    }
    note_half_walked(old, now);
    const bool is_whole =
        compare_facets(old.facets(), now.facets(), kept, [&](uint64_t key, uint64_t new_key) {
          if ((Facet{key}.member() == Facet::untyped && !is_for_the_caller(indices.first)) ||
              (Facet{key}.root() == abi::global_root && !begins_here(key, old, now))) {
            return;
          }
          result_.all.push_back({tests_,
                                 {Observed::value, indices.first, key},
                                 indices.second,
                                 !has_same_inputs(old, now),
                                 is_doubtful});
          result_.all.back().new_key = new_key;
        });
    result_.partial_calls += is_whole ? 0 : 1;
  }

  void compare_callbacks(Indices parents) {
    const std::vector<CallIndex> old = calls_within(old_, parents.first);
    const std::vector<CallIndex> now = calls_within(now_, parents.second);
    const auto name_at = [this](const Test& test, std::span<const CallIndex> calls, size_t at) {
      return at < calls.size() ? edits_.text_of(test.calls[calls[at]].function()) : "none";
    };
    size_t same = 0;
    for (; same < std::min(old.size(), now.size()) &&
           old_.calls[old[same]].function() == now_.calls[now[same]].function();
         ++same) {
      old_matched_[old[same]] = true;
      new_matched_[now[same]] = true;
      compare_values({old[same], now[same]});
      compare_calls_within(old[same], now[same]);
    }
    const bool is_renamed = !makes_same_calls_ && same < std::min(old.size(), now.size());
    if (same < std::max(old.size(), now.size()) && !is_renamed &&
        now_.calls[parents.second].exit != nullptr) {
      result_.all.push_back(
          {tests_,
           {Observed::callbacks, parents.first},
           parents.second,
           !has_same_inputs(old_.calls[parents.first], now_.calls[parents.second]),
           !makes_same_calls_,
           Change{fmt::format("callback {}", same + 1), name_at(now_, now, same),
                  name_at(old_, old, same)}});
    }
  }

  void compare_folded() {
    for (const Event* old : old_.folded) {
      const auto now = std::ranges::find(now_.folded, old->name, &Event::name);
      if (now == now_.folded.end() || old->third != (*now)->third ||
          (!makes_same_calls_ && old->first != (*now)->first)) {
        continue;
      }
      compare_facets(payload_of<Facet>(*old), payload_of<Facet>(**now), std::nullopt,
                     [&](uint64_t key, uint64_t /*new_key*/) {
                       result_.all.push_back(
                           {.tests = tests_,
                            .subject = {Observed::folded, no_call, mix_hash(old->name, key)},
                            .is_doubtful = has_diverged_,
                            .entity = (*now)->second});
                     });
    }
  }

  void compare_endings() {
    const CallIndex open = now_.ending.is_crash() ? now_.last_open_call : no_call;
    const bool is_same_kind = old_.ending.kind == now_.ending.kind;
    const bool differs =
        now_.ending.is_crash()
            ? !is_same_kind && (is_same_test_ || (open != no_call && new_matched_[open]))
            : is_same_test_ && old_.ending != now_.ending &&
                  (old_.ending.is_crash() || is_same_kind);
    if (differs) {
      result_.all.push_back({.tests = tests_,
                             .subject = {Observed::ending},
                             .call = open,
                             .change = Change{"", describe(now_.ending), describe(old_.ending)}});
    }
  }

  void compare_costs(Indices indices, Counts work, Counts depth) {
    const auto add = [&](Observed what, const char* name, Counts counts, abi::Name entity) {
      result_.all.push_back({tests_,
                             {what, indices.first},
                             indices.second,
                             false,
                             has_diverged_ && !is_same_test_,
                             Change{name, with_commas(counts.second), with_commas(counts.first)},
                             entity});
    };
    if (is_much_more_work(work.first, work.second) && !now_.ending.is_crash() &&
        !old_.ending.is_crash()) {
      add(Observed::work, "calls and laps", work, costliest_entity());
    }
    if (is_much_deeper(depth.first, depth.second) && !old_.ending.is_crash()) {
      add(Observed::depth, "nested calls", depth, now_.deepest);
    }
  }

  /// The entity whose own work has grown most.
  abi::Name costliest_entity() {
    const auto growth = [this](const auto& each) {
      const auto old = old_.work.find(each.first);
      return static_cast<int64_t>(each.second - (old == old_.work.end() ? 0 : old->second));
    };
    if (dearest_ == 0 && !now_.work.empty()) {
      dearest_ = std::ranges::max_element(now_.work, {}, growth)->first;
    }
    return dearest_;
  }

  void compare_leaks() {
    if (now_.leaks.size() <= old_.leaks.size() || old_.ending.is_crash()) {
      return;
    }
    const auto excess = [this](const Leak& leak) {
      return std::ranges::count(now_.leaks, leak.entity, &Leak::entity) -
             std::ranges::count(old_.leaks, leak.entity, &Leak::entity);
    };
    const Leak& leak = *std::ranges::max_element(now_.leaks, {}, excess);
    result_.all.push_back(
        {tests_,
         {Observed::leak},
         leak.call,
         false,
         !is_same_test_,
         Change{"leaked objects", with_commas(now_.leaks.size()), with_commas(old_.leaks.size())},
         leak.entity});
  }

  TestPair tests_;
  const Test& old_;
  const Test& now_;
  const Edits& edits_;
  Discrepancies& result_;
  size_t found_before_ = result_.all.size(); ///< in other tests
  bool has_other_data_ = false;
  bool is_same_test_ = false;
  bool makes_same_calls_ = false; ///< and its program's own code is the same too
  bool has_diverged_ = false;
  bool has_left_script_ = false;
  std::set<uint64_t> differing_variables_;
  Indices last_unmatched_{no_call, no_call};
  std::vector<bool> old_matched_;
  std::vector<bool> new_matched_;
  abi::Name dearest_ = 0;
  std::map<CallIndex, size_t> histories_; ///< the number of calls in each
};

void compare_unmatched_calls(const UnmatchedCalls& loose, Discrepancies& result) {
  std::map<uint64_t, UnmatchedCall> answers;
  for (const UnmatchedCall& each : loose.after) {
    answers.emplace(input_key_of(*each.test, each.test->call(each.index)), each);
  }
  for (const auto& [test, index] : loose.before) {
    const auto found = answers.find(input_key_of(*test, test->call(index)));
    if (found != answers.end()) {
      const UnmatchedCall other = found->second;
      const Discrepancy common{
          {test, other.test}, {Observed::value, index}, other.index, false, true};
      compare_facets(test->call(index).facets(), other.test->call(other.index).facets(),
                     std::nullopt, [&](uint64_t key, uint64_t new_key) {
                       if (Facet{key}.member() != Facet::untyped &&
                           Facet{key}.root() != abi::global_root) {
                         result.all.emplace_back(common).subject.detail = key;
                         result.all.back().new_key = new_key;
                       }
                     });
    }
  }
}

} // namespace

uint64_t ObservationKey::id() const {
  return mix_hash(mix_hash(static_cast<uint64_t>(what), static_cast<uint64_t>(call)), detail);
}

bool is_much_more_work(uint64_t was, uint64_t now) {
  constexpr uint64_t negligible = 10'000;
  return now > negligible && (now - negligible) / several_times > was;
}

bool is_much_deeper(uint64_t was, uint64_t now) {
  constexpr uint64_t negligible = 100;
  return now > negligible && (now - negligible) / several_times > was;
}

Discrepancies find_discrepancies(const Observation& before, const Observation& after,
                                 const Edits& edits) {
  Discrepancies result{pair_tests(before.tests, after.tests)};
  UnmatchedCalls loose;
  for (const TestPair& pair : result.tests.pairs) {
    TestComparer(pair, edits, result).run(loose);
  }
  for (const Test* test : result.tests.removed) {
    UnmatchedCalls::add(*test, {}, loose.before);
    result.all.push_back({{test, nullptr}, {Observed::absence}});
  }
  for (const Test* test : result.tests.added) {
    UnmatchedCalls::add(*test, {}, loose.after);
  }
  compare_unmatched_calls(loose, result);
  before.release_pages();
  after.release_pages();
  return result;
}

void for_each_observation(const Test& test,
                          const std::function<void(const ObservationKey&, uint64_t)>& visit) {
  for (CallIndex i = 0; i < std::ssize(test.calls); ++i) {
    const Call& call = test.calls[i];
    visit({Observed::callbacks, call.parent},
          mix_hash(call.function(), i) + call.failed_allocations());
    for (const Facet& facet : call.facets()) {
      visit({Observed::value, i, facet.key}, facet.digest);
    }
  }
  for (CallIndex i = 0; i < std::ssize(test.other_calls); ++i) {
    const Call& call = test.other_calls[i];
    for (const Facet& facet :
         depends_only_on_inputs(call, i) ? call.facets() : std::span<const Facet>()) {
      visit({Observed::value, no_call}, mix_hash(input_key_of(test, call), facet.digest));
    }
  }
  for (const Event* event : test.folded) {
    for (const Facet& facet : payload_of<Facet>(*event)) {
      visit({Observed::folded, no_call, mix_hash(event->name, facet.key)}, facet.digest);
    }
  }
  for_each_word(test, [&](CallIndex call) { return call != no_call || !test.is_framework; }, visit);
  visit({Observed::ending}, hash_text(describe(test.ending)));
  visit({Observed::leak}, test.leaks.size());
}

} // namespace tacit::compare

// Tests are paired in three rounds, from the strictest key to the loosest. Within a round, tests
// with equal keys are paired in order.
#include "compare/verdict/test_pairs.h"

#include "base/text.h"

#include <deque>

namespace tacit::compare {

using base::mix_hash;

namespace {

/// A key of 0 means that the test cannot be paired in this round.
using PairingKey = uint64_t (*)(const Test&);

uint64_t by_key_and_calls(const Test& test) {
  return mix_hash(test.key, test.calls_digest);
}

uint64_t by_key(const Test& test) {
  return test.key;
}

/// For a command that has the name of a temporary file in it, or a test that was renamed.
uint64_t by_calls(const Test& test) {
  return test.calls.empty() ? 0 : mix_hash(test.program, test.calls_digest);
}

} // namespace

TestPairs pair_tests(std::span<const Test> before, std::span<const Test> after) {
  std::vector<const Test*> partners(before.size());
  std::set<const Test*> taken;
  for (const PairingKey pairing_key : {by_key_and_calls, by_key, by_calls}) {
    std::map<uint64_t, std::deque<const Test*>> waiting;
    for (const Test& test : after) {
      if (!taken.contains(&test)) {
        waiting[pairing_key(test)].push_back(&test);
      }
    }
    waiting.erase(0);
    for (size_t i = 0; i < before.size(); ++i) {
      const auto found =
          partners[i] == nullptr ? waiting.find(pairing_key(before[i])) : waiting.end();
      if (found != waiting.end() && !found->second.empty()) {
        taken.insert(partners[i] = found->second.front());
        found->second.pop_front();
      }
    }
  }
  TestPairs result;
  for (size_t i = 0; i < before.size(); ++i) {
    if (partners[i] == nullptr && !before[i].is_idle()) {
      result.removed.push_back(&before[i]);
    } else if (partners[i] != nullptr && !(before[i].is_idle() && partners[i]->is_idle())) {
      result.pairs.push_back({&before[i], partners[i]});
    }
  }
  for (const Test& test : after) {
    if (!taken.contains(&test) && !test.is_idle()) {
      result.added.push_back(&test);
    }
  }
  return result;
}

} // namespace tacit::compare

#include "compare/verdict/test_pairs.h"

#include "base/text.h"

#include <deque>

namespace tacit::compare {

using base::mix_hash;

namespace {

/// 0 says that the test cannot be paired in this way.
using Likeness = uint64_t (*)(const Test&);

uint64_t by_key_and_script(const Test& test) {
  return mix_hash(test.key, test.script);
}

uint64_t by_key(const Test& test) {
  return test.key;
}

/// For a command that has the name of a temporary file in it, or a test that was renamed.
uint64_t by_script(const Test& test) {
  return test.calls.empty() ? 0 : mix_hash(test.program, test.script);
}

} // namespace

TestPairs pair_tests(std::span<const Test> before, std::span<const Test> after) {
  std::vector<const Test*> partners(before.size());
  std::set<const Test*> taken;
  for (const Likeness likeness : {by_key_and_script, by_key, by_script}) {
    std::map<uint64_t, std::deque<const Test*>> waiting;
    for (const Test& test : after) {
      if (!taken.contains(&test)) {
        waiting[likeness(test)].push_back(&test);
      }
    }
    waiting.erase(0);
    for (size_t i = 0; i < before.size(); ++i) {
      const auto found = partners[i] == nullptr ? waiting.find(likeness(before[i])) : waiting.end();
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

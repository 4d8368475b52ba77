#include "trace/model/redaction.h"

#include <gtest/gtest.h>

#include <random>

namespace tacit::trace {
namespace {

TEST(Redactor, HidesExactlyTheTextsThatShareAWindowWithASecret) {
  constexpr size_t window = ExcerptIndex::usual_window;
  size_t hidden = 0;
  for (unsigned seed = 1; seed <= 400; ++seed) {
    std::mt19937 rng(seed);
    const auto random_text = [&](size_t size) {
      std::string text;
      while (text.size() < size) {
        text += static_cast<char>(0x80 + 4 * (text.size() % 2) + rng() % 4);
      }
      return text;
    };
    const std::string secret = random_text(window + 1 + rng() % 30);
    std::string text = random_text(rng() % 7);
    const size_t from = rng() % secret.size();
    text += secret.substr(from, rng() % 12);
    text += random_text(rng() % 4);
    bool shares = false;
    for (size_t at = 0; at + window <= text.size(); ++at) {
      shares = shares || secret.find(text.substr(at, window)) != std::string::npos;
    }
    Redactor redactor;
    redactor.add({.outside = {{"$KEY", secret}}});
    EXPECT_EQ(redactor.redact("shown", text), shares ? "<text from $KEY>" : "shown") << seed;
    hidden += shares ? 1 : 0;
  }
  EXPECT_GT(hidden, 50U);
}

} // namespace
} // namespace tacit::trace

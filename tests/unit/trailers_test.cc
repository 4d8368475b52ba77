#include "compare/trailers.h"

#include <gtest/gtest.h>

#include <random>

namespace tacit::compare {
namespace {

using Values = std::vector<std::string>;

TEST(Trailers, AreNotTakenFromProseOrFromOtherKeys) {
  EXPECT_EQ(find_trailers("Say Key: a\nKeys: b\nKey c\nKey=d\nKey:\n\n  e\nKey", "Key", ":"),
            Values{});
}

TEST(Trailers, EndAtALineThatIsNoDeeper) {
  EXPECT_EQ(find_trailers("  Key: a\n  Other: b\n    c\nKey: operator\n\tbool\nd", "Key", ":"),
            (Values{"a", "operator bool"}));
}

TEST(Trailers, ReadAlikeInEveryLayout) {
  std::minstd_rand random(1); // NOLINT(bugprone-random-generator-seed)
  const auto pick = [&](const Values& choices) { return choices[random() % choices.size()]; };
  for (int round = 0; round < 200; ++round) {
    const std::string indent = pick({"", "    ", "\t"});
    const std::string line_end = pick({"\n", "\r\n", " \n"}) + indent;
    std::string message = indent + "Subject" + line_end + line_end;
    Values values;
    for (size_t count = random() % 4; count > 0; --count) {
      values.push_back(pick({"f", "a::b", "list_*", "operator bool"}));
      message += pick({"Key", "key", "KEY"}) + pick({":", " :", "\t:", "="}) +
                 pick({"", " ", line_end + "  "}) + values.back() + line_end +
                 pick({"", "Other: x" + line_end, line_end + "Prose." + line_end});
    }
    EXPECT_EQ(find_trailers(message, "Key", ":="), values) << message;
  }
}

} // namespace
} // namespace tacit::compare

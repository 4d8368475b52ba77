#include "compare/verdict/alignment.h"
#include "compare/verdict/baseline.h"
#include "compare/verdict/blame.h"

#include <gtest/gtest.h>

#include <deque>
#include <random>

namespace tacit::compare {
namespace {

using abi::name_of;
using trace::Entity;
using namespace std::string_view_literals;

/// Builds a test out of calls of `f`, each with one input and one result.
class Script {
public:
  explicit Script(uint64_t sources = 1) {
    test_ = {.title = "t", .key = 1, .test_sources = sources, .ran = {{1, 0}}};
  }

  /// A call on an object has the number of the call that made it, from 1.
  Script& call(uint64_t input, uint64_t result, uint64_t birth = 0, uint8_t coverage = 0) {
    const auto index = static_cast<CallIndex>(test_.calls.size());
    abi::Event& entry = records_->emplace_back().event;
    entry.name = name_of("f"sv);
    entry.first = input;
    entry.third = birth == 0 ? index + 1 : birth;
    entry.flags = birth == 0 ? 0 : abi::Event::has_hidden_inputs;
    Record& exit = records_->emplace_back();
    exit.event.bytes = sizeof exit.facet;
    exit.facet = {abi::result_root | abi::Facet::pointee, result << 8U | coverage};
    test_.calls.push_back({.entry = &entry, .exit = &exit.event, .end = index + 1});
    return *this;
  }
  /// The test's allocator has failed the last call, at that point.
  Script& refused(uint64_t point) {
    records_->back().event.third = point;
    return *this;
  }
  Script& prints(std::string_view text) {
    test_.outputs.push_back({"output", false, {{text, no_call}}});
    return *this;
  }
  [[nodiscard]] Observation run() const { return {.tests = {test_}}; }

private:
  struct Record {
    abi::Event event;
    abi::Facet facet;
  };
  /// They must outlast the script.
  std::deque<Record>* records_ = [] {
    static std::deque<Record> all;
    return &all;
  }();
  Test test_;
};

/// The old calls that differ, and the number of calls that were not compared whole.
std::pair<std::vector<CallIndex>, size_t> differing(const Script& old, const Script& now) {
  const Build none;
  const Discrepancies found = find_discrepancies(old.run(), now.run(), Edits(none, none));
  std::vector<CallIndex> calls;
  std::ranges::transform(found.all, std::back_inserter(calls),
                         [](const Discrepancy& each) { return each.subject.call; });
  return {calls, found.unmatched_calls + found.partial_calls};
}

using Outcome = std::pair<std::vector<CallIndex>, size_t>;

TEST(Discrepancies, AnUneditedTestMustSeeTheSameWhateverItIsGiven) {
  EXPECT_EQ(differing(Script().call(1, 10).call(2, 20), Script().call(1, 10).call(2, 20)),
            Outcome({}, 0));
  EXPECT_EQ(differing(Script().call(1, 10).call(2, 20), Script().call(1, 10).call(3, 21)),
            Outcome({1}, 0));
}

TEST(Discrepancies, AnEditedTestIsComparedWhereItDoesTheSame) {
  const Script old = Script(1).call(1, 10).call(2, 20);
  EXPECT_EQ(differing(old, Script(2).call(1, 10).call(3, 30)), Outcome({}, 1));
  EXPECT_EQ(differing(old, Script(2).call(7, 70).call(1, 10).call(2, 21)), Outcome({1}, 0));
}

TEST(Discrepancies, AnObjectWithAnotherHistoryIsNotCompared) {
  const Script old = Script(1).call(1, 10).call(2, 20, 1).call(3, 30).call(4, 40, 3);
  const Script now = Script(2).call(1, 10).call(9, 90, 1).call(2, 21, 1).call(3, 30).call(4, 41, 4);
  EXPECT_EQ(differing(old, now), Outcome({3}, 1));
}

TEST(Discrepancies, WalksThatWereCutElsewhereAreNotTakenForTheSame) {
  EXPECT_EQ(differing(Script().call(1, 10, 0, 8), Script().call(1, 11, 0, 10)), Outcome({}, 1));
  EXPECT_EQ(differing(Script().call(1, 10, 0, 8), Script().call(1, 11, 0, 8)), Outcome({0}, 0));
}

TEST(Discrepancies, ARefusedAllocationIsAnInput) {
  const Script old = Script().call(1, 0).refused(7).call(1, 0).refused(8).call(1, 10);
  EXPECT_EQ(differing(old, Script().call(1, 0).refused(7).call(1, 10)), Outcome({}, 1));
  EXPECT_EQ(differing(old, Script().call(1, 0).refused(7).call(1, 11)), Outcome({2}, 1));
  EXPECT_EQ(differing(old, Script().call(1, 0).refused(7).call(1, 10).refused(8)).first,
            std::vector<CallIndex>());
  EXPECT_EQ(differing(old, Script().call(1, 0).refused(7).call(1, 5).refused(8).call(1, 10)),
            Outcome({1}, 0));
}

TEST(Baseline, NoiseMasksOneWordAndSurvivesStorage) {
  const Build none;
  const Observation base = Script().call(1, 10).prints("at 1200 total 5\n").run();
  NoisyObservations noise;
  for (const Discrepancy& each :
       find_discrepancies(base, Script().call(1, 10).prints("at 1201 total 5\n").run(),
                          Edits(none, none))
           .all) {
    noise[each.tests.before].insert(each.subject.id());
  }
  const Baseline stored = decode_baseline(encode_baseline(summarize(base, noise)));
  EXPECT_TRUE(stored.match(Script().call(1, 10).prints("at 1300 total 5\n").run()));
  EXPECT_FALSE(stored.match(Script().call(1, 10).prints("at 1300 total 6\n").run()));
  EXPECT_FALSE(stored.match(Script().call(1, 11).prints("at 1300 total 5\n").run()));
  EXPECT_FALSE(stored.match(Observation{}));
}

TEST(Alignment, WhatLiesBetweenGapsIsEqual) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a test must repeat
  for (int round = 0; round < 2000; ++round) {
    std::vector<uint64_t> old(random() % 40);
    std::ranges::generate(old, [&] { return random() % 6; });
    std::vector<uint64_t> now;
    for (const uint64_t item : old) {
      now.insert(now.end(), random() % 10 == 0 ? random() % 3 : 1, item);
    }
    std::vector<uint64_t> rebuilt;
    size_t done = 0;
    for (const Gap& gap : align(old, now)) {
      rebuilt.insert(rebuilt.end(), old.begin() + done, old.begin() + gap.old_begin);
      rebuilt.insert(rebuilt.end(), now.begin() + gap.new_begin, now.begin() + gap.new_end);
      done = gap.old_end;
    }
    rebuilt.insert(rebuilt.end(), old.begin() + done, old.end());
    ASSERT_EQ(rebuilt, now);
  }
}

TEST(Alignment, AnInsertionIsOneGap) {
  const std::vector<Gap> gaps =
      align(std::vector<uint64_t>{1, 2, 3, 4, 5}, std::vector<uint64_t>{1, 8, 9, 2, 3, 4, 5});
  ASSERT_EQ(gaps.size(), 1U);
  EXPECT_EQ(std::tuple(gaps[0].old_begin, gaps[0].old_end, gaps[0].new_end),
            std::tuple(1U, 1U, 3U));
}

Build build_of(const std::vector<Entity>& entities) {
  Build build;
  for (Entity entity : entities) {
    entity.id = name_of(entity.name);
    build.entities.entities[entity.id] = entity;
  }
  return build;
}

TEST(Edits, ATableEditsItsUsersAndARenameEditsNothing) {
  const auto version = [](uint64_t rate, const std::string& helper) {
    return build_of({{.kind = Entity::Kind::variable, .name = "rates", .codes = {rate}},
                     {.kind = Entity::Kind::variable,
                      .name = "bands",
                      .codes = {1},
                      .uses = {name_of("rates"sv)}},
                     {.name = "tax", .codes = {2}, .uses = {name_of("bands"sv)}},
                     {.name = helper, .codes = {3}},
                     {.name = "fee", .codes = {4}, .callees = {name_of(helper)}}});
  };
  const Build old = version(5, "round");
  const Build now = version(6, "to_dimes");
  const Edits edits(old, now);
  EXPECT_EQ(edits.degree(name_of("tax"sv)), Edits::Degree::data);
  EXPECT_EQ(edits.data_of(name_of("tax"sv)), std::vector<std::string>{"rates"});
  EXPECT_EQ(edits.degree(name_of("to_dimes"sv)), Edits::Degree::none);
  EXPECT_EQ(edits.degree(name_of("fee"sv)), Edits::Degree::callees);
}

TEST(Edits, AParameterIsKeptByItsNameTypeAndOrder) {
  const Build old =
      build_of({{.name = "f", .parameters = {"in", "out", "size", "end"}, .forms = {1, 2, 3, 4}}});
  const Build now = build_of({{.name = "f",
                               .parameters = {"end", "in", "mode", "out", "size"},
                               .forms = {4, 1, 5, 2, 6}}});
  EXPECT_EQ(Edits(old, now).kept_parameters(name_of("f"sv), name_of("f"sv)),
            (std::map<uint8_t, uint8_t>{{0, 1}, {1, 3}}));
}

TEST(Edits, OnlyALineThatMovedIsExcused) {
  Build old;
  Build now;
  old.entities.line_numbers["a.c"] = {3, 9};
  now.entities.line_numbers["a.c"] = {4, 10};
  const Edits edits(old, now);
  EXPECT_TRUE(edits.has_only_moved_lines("a.c:9: 7 left", "a.c:10: 7 left"));
  EXPECT_FALSE(edits.has_only_moved_lines("a.c:9: 7 left", "a.c:10: 8 left"));
  EXPECT_FALSE(edits.has_only_moved_lines("a.c:3:", "a.c:10:"));
}

TEST(Blame, InstancesOfATemplateHaveOneName) {
  EXPECT_EQ(pattern_of("Box<std::pair<int, int>>::get<long>"), "Box::get");
  EXPECT_EQ(pattern_of("Box<int>::operator<<"), "Box::operator<<");
  EXPECT_EQ(pattern_of("Box<int>::operator->"), "Box::operator->");
}

} // namespace
} // namespace tacit::compare

#include "api/code/literals.h"
#include "api/code/names.h"
#include "api/code/stubs.h"
#include "api/model/seeds.h"
#include "api/model/variadic.h"
#include "api/search/generator.h"
#include "api/search/shrinking.h"

#include <gtest/gtest.h>

#include <random>

namespace tacit::api {
namespace {

enum : uint8_t { make_box, put, free_box, rename_box };

/// box *make_box(void); void put(box *, box *); void free_box(box *);
/// void rename_box(box *, const char *, size_t);
Interface box_interface() {
  const Value box{.kind = Kind::object, .passing = Passing::pointer, .type = "box"};
  const Value text{.kind = Kind::array,
                   .passing = Passing::pointer,
                   .type = "char",
                   .bytes = 1,
                   .length = 2,
                   .is_const = true,
                   .is_text = true};
  const Value length{.kind = Kind::integer, .type = "size_t", .bytes = 8};
  return {.operations = {{.id = 1, .callee = "make_box", .header = "box.h", .result = box},
                         {.id = 2, .callee = "put", .header = "box.h", .parameters = {box, box}},
                         {.id = 3, .callee = "free_box", .header = "box.h", .parameters = {box}},
                         {.id = 4,
                          .callee = "rename_box",
                          .header = "box.h",
                          .parameters = {box, text, length}}},
          .types = {{"box", {}}}};
}

Sequence boxes_of(const CallLog& log) {
  return sequence_of(log, box_interface(), [](std::string_view text) { return text == "secret"; });
}

TEST(Seeds, TraceAnAddressToTheLatestCallThatGaveIt) {
  const Sequence sequence = boxes_of({{1, true, {{16}}},
                                      {3, true, {{16}, {}}},
                                      {1, true, {{32}}},
                                      {1, true, {{16}}},
                                      {2, true, {{32}, {16}, {}}}});
  ASSERT_EQ(sequence.size(), 5);
  EXPECT_EQ(sequence[4].arguments[0].object, 2);
  EXPECT_EQ(sequence[4].arguments[1].object, 3);
  const std::vector<Sequence> seeds = cut_into_seeds({&sequence, 1});
  ASSERT_EQ(seeds.size(), 2);
  EXPECT_EQ(seeds[0].size(), 2);
  EXPECT_EQ(seeds[1].back().arguments[1].object, 1);
}

TEST(Seeds, LeaveOutSecretsWithTheirLengths) {
  const Sequence sequence = boxes_of({{1, true, {{16}}},
                                      {4, true, {{16}, {64, "secret"}, {6}, {}}},
                                      {4, true, {{16}, {64, "label"}, {5}, {}}}});
  EXPECT_EQ(sequence[1].arguments[1].bytes, "");
  EXPECT_EQ(sequence[1].arguments[2].number, 0);
  EXPECT_EQ(sequence[2].arguments[1].bytes, "label");
}

TEST(Usage, ADisposalIsALastUseThatFrees) {
  const Interface interface = box_interface();
  const Sequence test{{make_box}, {free_box, {{.object = 0}}}};
  const Usage logged(interface, {&test, 1});
  EXPECT_FALSE(logged.disposes(free_box));
  const Replay replay{test, {.calls = {{}, {{.has_freed = true}}}}};
  const Usage usage = logged.refined_by({&replay, 1});
  EXPECT_TRUE(usage.disposes(free_box));
  EXPECT_FALSE(usage.consumes(put, 1));
}

TEST(Usage, OnlyTheRelationsThatTheTestsShowAreAllowed) {
  const Interface interface = box_interface();
  const Sequence test{{make_box}, {make_box}, {put, {{.object = 0}, {.object = 1}}}};
  const Usage logged(interface, {&test, 1});
  EXPECT_EQ(logged.allowed_relations(put, 1), abi::any_relation);
  const Replay replay{test, {.calls = {{}, {}, {{.has_written = true}}}}};
  const Usage usage = logged.refined_by({&replay, 1});
  EXPECT_EQ(usage.allowed_relations(put, 1), 1); // neither leads to the other
  EXPECT_EQ(usage.allowed_relations(free_box, 0), 0);
}

CallOutcome put_with(unsigned relation, bool has_effect) {
  return {{.relations = uint64_t{relation} << abi::relation_bits,
           .has_written = has_effect,
           .has_linked = has_effect}};
}

TEST(Usage, ACallThatTheTestsSawRefusedVouchesForNothing) {
  constexpr unsigned same = abi::is_reached_from_first | abi::reaches_first;
  const Interface interface = box_interface();
  const Sequence test{{make_box}, {put, {{.object = 0}, {.object = 0}}}};
  const Replay replay{test, {.calls = {{}, put_with(same, false)}}};
  const Usage usage = Usage(interface, {&test, 1}).refined_by({&replay, 1});
  EXPECT_EQ(usage.allowed_relations(put, 1), abi::plain_relations);
  EXPECT_FALSE(usage.is_vouched_for(test[1], put_with(same, true)));
  EXPECT_FALSE(usage.is_vouched_for(test[1], put_with(0, false)));
  EXPECT_TRUE(usage.is_vouched_for(test[1], put_with(0, true)));
  EXPECT_TRUE(usage.may_add_twice(test[1], put_with(abi::is_reached_from_first, true)));
  EXPECT_FALSE(usage.may_add_twice(test[1], put_with(abi::is_reached_from_first, false)));
}

TEST(Usage, ACycleInATestIsNoOrdinaryState) {
  const Interface interface = box_interface();
  const Sequence test{{make_box},
                      {make_box},
                      {put, {{.object = 0}, {.object = 1}}},
                      {put, {{.object = 1}, {.object = 0}}}};
  const Replay replay{test,
                      {.calls = {{}, {}, put_with(0, true), put_with(abi::reaches_first, true)}}};
  const Usage usage = Usage(interface, {&test, 1}).refined_by({&replay, 1});
  EXPECT_TRUE(usage.is_vouched_for(test[2], replay.outcome.calls[2]));
  EXPECT_FALSE(usage.is_vouched_for(test[3], replay.outcome.calls[3]));
}

TEST(VariadicFunctions, AFormatKeepsTheTypesThatGoWithIt) {
  const auto text = [](const char* literal, bool is_format) {
    return Value{.kind = Kind::array,
                 .passing = Passing::pointer,
                 .type = "char",
                 .bytes = 1,
                 .is_const = true,
                 .is_text = true,
                 .literals = {literal},
                 .is_pinned = is_format};
  };
  const Value number{.kind = Kind::integer, .type = "int", .bytes = 4, .literals = {"\7"}};
  Interface interface{
      .operations = {{.id = 1, .parameters = {text("", false)}, .is_variadic = true},
                     {.id = 2, .parameters = {text("", false)}, .is_variadic = true}}};
  interface.operations[0].parameters[0].literals.clear();
  const trace::ApiUnit unit{.variadic_calls = {{1, {text("[s]", true), text("a", false)}},
                                               {1, {text("i", true), number}},
                                               {1, {text("[i", true), number}}}};
  add_variadic_shapes(interface, {.programs = {{.units = {unit}}}});
  EXPECT_NE(interface.operations.back().obstacle, "");
  interface.operations.pop_back();
  std::set<std::string> formats;
  for (uint32_t i = 0; const Operation& shape : interface.operations) {
    std::string letters;
    for (const Value& each : std::span(shape.parameters).subspan(1)) {
      letters += each.is_text ? 's' : 'i';
    }
    for (std::string format : shape.parameters[0].literals) {
      formats.insert(format);
      std::erase_if(format, [](char each) { return each == '[' || each == ']'; });
      EXPECT_EQ(format, letters);
    }
    Sequence edited{{i++, std::vector<Argument>(shape.parameters.size(), {.bytes = "sss?"})}};
    normalize(edited, interface);
    EXPECT_EQ(edited[0].arguments[0].bytes, shape.parameters[0].literals[0]);
  }
  EXPECT_TRUE(formats.contains("[si]"));
  EXPECT_FALSE(formats.contains("[s[i]"));
}

TEST(Sequences, ErasingACallErasesJustThoseThatNeedIt) {
  std::mt19937 rng(1); // NOLINT(bugprone-random-generator-seed): the same in each run
  for (int round = 0; round < 200; ++round) {
    Sequence sequence{{0}};
    std::vector<bool> is_doomed{false};
    std::vector<uint32_t> survivors{0};
    std::vector<bool> is_gone{false};
    for (uint32_t i = 1; i < 20; ++i) {
      const auto needed = static_cast<CallIndex>(rng() % i);
      sequence.push_back({i, {{.number = needed, .object = needed}}});
      is_doomed.push_back(rng() % 6 == 0);
      is_gone.push_back(is_doomed.back() || is_gone[needed]);
      if (!is_gone.back()) {
        survivors.push_back(i);
      }
    }
    erase_calls(sequence, is_doomed);
    ASSERT_TRUE(std::ranges::equal(sequence, survivors, {}, &Call::operation));
    for (const Call& call : std::span(sequence).subspan(1)) {
      ASSERT_EQ(sequence[call.arguments[0].object].operation, call.arguments[0].number);
    }
  }
}

/// The boxes, with one test that shows their use.
struct BoxLibrary {
  Interface interface = box_interface();
  Sequence seed{{make_box},
                {make_box},
                {put, {{.object = 0}, {.object = 1}}},
                {rename_box, {{.object = 0}, {.bytes = "label"}, {.number = 5}}},
                {free_box, {{.object = 0}}}};
  Stubs stubs{interface};
  Usage usage{interface, {&seed, 1}};
  Library library{interface, stubs, usage};
  Grammar grammar{library, {&seed, 1}};
  Vocabulary vocabulary{.texts = {"label"}, .words = {"<tag>"}};

  /// Each is a mutant of the one before it.
  [[nodiscard]] std::vector<Sequence> mutants(uint64_t random_seed, size_t count) const {
    Random rng(random_seed);
    Generator generator(library, grammar, vocabulary, rng);
    std::vector<Sequence> all;
    for (Sequence sequence = seed; all.size() < count; all.push_back(sequence)) {
      generator.mutate(sequence, seed, {});
    }
    return all;
  }
};

TEST(Generator, AMutantTakesOnlyEarlierObjectsAndNoLengthExceedsItsText) {
  const BoxLibrary boxes;
  std::set<uint64_t> distinct;
  for (const Sequence& sequence : boxes.mutants(1, 500)) {
    distinct.insert(hash_of(sequence));
    for (size_t i = 0; i < sequence.size(); ++i) {
      const Call& call = sequence[i];
      for (const Argument& each : call.arguments) {
        ASSERT_TRUE(each.object == no_call ||
                    (each.object < i && sequence[each.object].operation == make_box));
      }
      if (call.operation == rename_box) {
        ASSERT_LE(static_cast<size_t>(call.arguments[2].number), call.arguments[1].bytes.size());
      }
    }
  }
  EXPECT_GT(distinct.size(), 250) << "most mutations should change something";
}

TEST(Generator, TheSeedAloneDecidesTheMutants) {
  const BoxLibrary boxes;
  EXPECT_TRUE(boxes.mutants(1, 50) == boxes.mutants(1, 50));
  EXPECT_FALSE(boxes.mutants(1, 50) == boxes.mutants(2, 50));
}

TEST(Shrinking, LeavesOnlyTheCallsAndTheBytesThatMatter) {
  const BoxLibrary boxes;
  const auto has_bracket = [](const Sequence& sequence) {
    return std::ranges::any_of(sequence, [](const Call& call) {
      return call.operation == rename_box && call.arguments[0].object != no_call &&
             call.arguments[1].bytes.find('[') != std::string::npos;
    });
  };
  for (uint64_t random_seed = 1; random_seed <= 10; ++random_seed) {
    Sequence large = boxes.mutants(random_seed, 30).back();
    large.push_back({make_box});
    large.push_back({rename_box,
                     {{.object = static_cast<CallIndex>(large.size() - 1)},
                      {.bytes = "abc[def"},
                      {.number = 7}},
                     9});
    const Sequence small = shrink(large, boxes.library, has_bracket, /*seconds=*/600);
    ASSERT_EQ(small.size(), 2);
    EXPECT_EQ(small[1].arguments[1].bytes, "[");
    EXPECT_EQ(small[1].iterations, 0);
  }
}

TEST(Shrinking, FindsTheFewestIterationsThatAreNeeded) {
  const BoxLibrary boxes;
  const Sequence loop{{make_box}, {put, {{.object = 0}, {.object = 0}}, 1000}};
  const auto is_long = [](const Sequence& sequence) {
    return sequence.size() == 2 && sequence[1].iterations >= 137;
  };
  EXPECT_EQ(shrink(loop, boxes.library, is_long, /*seconds=*/600).back().iterations, 137);
}

TEST(Sequences, ARepetitionIsFoundWhereItBegins) {
  std::string text = "key: ";
  for (int i = 0; i < 30; ++i) {
    text += "[{";
  }
  const Repetition found = find_repetition(text + "x").value_or(Repetition{});
  EXPECT_EQ(std::tuple(found.begin, found.unit, found.count), std::tuple(5, 2, 30));
  EXPECT_FALSE(find_repetition("abababab"));
}

TEST(GeneratedCode, TextStaysText) {
  using namespace std::string_view_literals;
  EXPECT_EQ(string_literal("\"); \\\n\0001\xff?\?/"sv), R"("\"); \\\n\0001\377?\?/")");
  EXPECT_EQ(comment_text("a */ b /* c"), "a * / b / * c");
}

TEST(GeneratedCode, NumbersHaveTheirNamesAndTypes) {
  const Interface interface{.is_cxx = true};
  const Value number{.kind = Kind::integer, .type = "long", .bytes = 8, .is_signed = true};
  const ParameterUsage flags{.constants = {{"A", 1}, {"B", 4}}, .takes_flags = true};
  EXPECT_EQ(number_literal(5, number, interface, flags), "A | B");
  EXPECT_EQ(number_literal(7, number, interface, flags, /*is_typed=*/true), "7l");
  EXPECT_EQ(number_literal(INT64_MIN, number, interface), "(-9223372036854775807 - 1)");
}

TEST(GeneratedCode, AVariableHidesNoNameOfTheLibrary) {
  Names names(box_interface());
  EXPECT_EQ(names.fresh("box", "object"), "box1");
  EXPECT_EQ(names.fresh("xml::TextNode<int>", "object"), "node");
  EXPECT_EQ(names.fresh("node_t", "object"), "node2");
  EXPECT_EQ(names.fresh("my_class", "object"), "object");
}

TEST(Stubs, AnErrorNamesItsOperation) {
  EXPECT_EQ(Stubs::blamed_by("tacit_stub_12:3:1: error\nin function `tacit_stub_3_40'"),
            (std::set<size_t>{2, 11}));
}

} // namespace
} // namespace tacit::api

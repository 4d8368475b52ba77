#include "base/files.h"
#include "base/text.h"
#include "review/decisions.h"
#include "review/reported_samples.h"
#include "review/sample_store.h"
#include "spec/logic/evaluator.h"
#include "tests/unit/tables.h"

namespace tacit {
namespace {

const std::string kept_sample_file = TACIT_FORMATS "/version-1.samples";

TEST(Formats, Samples1) {
  review::SampleStore store(nullptr);
  store.use(review::read_kept_samples(kept_sample_file));
  const Place exit{.kind = PointKind::exit, .owner = "twice(int x)"};
  EXPECT_EQ(store.check_line({}, exit, "return == 2 * x").message, "Holds in 3 samples of 3 runs.");
  EXPECT_EQ(store.check_line({}, exit, "return != 4").message,
            "Refuted by return = 4, in run ./twice 2.");
}

TEST(KeptSamples, DamageIsReadOrRefusedByName) {
  const std::string whole = read_file(kept_sample_file);
  constexpr int64_t header_bytes = 80;
  Random rng(1);
  size_t refused = 0;
  for (int round = 0; round < 100; ++round) {
    std::string bytes = whole;
    bytes[rng(0, header_bytes)] = static_cast<char>(rng(0, 255));
    bytes.resize(round % 4 == 0 ? rng(0, std::ssize(whole)) : std::ssize(whole));
    const ScratchFile file("a.samples", bytes);
    try {
      const review::KeptSamples kept = review::read_kept_samples(file.path());
      EXPECT_EQ(kept.run_names.size(), kept.evidence->runs().size());
    } catch (const Error& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with(file.path())) << error.what();
      ++refused;
    }
  }
  EXPECT_GT(refused, 30U);
}

TEST(ReportedSample, BreaksWhatTheSampleItselfBreaks) {
  const PointPtr point = point_of({"x", "+u", "~r", "&p", "a[]", "$s"});
  Random rng(1);
  for (int round = 0; round < 200; ++round) {
    const std::vector<int64_t> bytes = rng.list(rng(0, 80), 1, 255);
    const Block sample =
        block_of(*point, {{cell(rng(-9, 9)), cell(rng(-2, 9)),
                           cell(real_bits(static_cast<double>(rng(-9, 9)) / 4)),
                           cell(rng(0, 1) * 4096), rng.list(rng(0, 16), -3, 9), bytes}});
    for (const char* text : {"x < 3", "x > -4 ==> u <= 5", "r > -0.5", "p != NULL", "sum(a) < 20",
                             "size(s) < 65", "size(s) > 30"}) {
      const Expr line = parse_expr(text);
      const Expr bound = bind_condition(line, *point);
      const review::ReportedSample reported{.values = values_of(bound, *point, sample)};
      const bool is_broken = evaluate_condition(bound, sample)[0] == Truth::violated;
      EXPECT_EQ(review::try_on(reported, line, *point),
                is_broken ? review::Answer::breaks_it : review::Answer::passes)
          << text << " on " << print_values(reported.values);
    }
  }
}

TEST(Decisions, ManyAtOnceAreAsEachByItselfAndCanBeTakenBack) {
  using Action = review::Decision::Action;
  std::string text = "tacit 2\n";
  for (int i = 0; i < 12; ++i) {
    text += fmt::format("{}  requires x != {}\n",
                        i % 4 == 0 ? fmt::format("function f{}(int x)\n", i) : "", i);
  }
  const auto sorted_lines = [](const Spec& spec) {
    const std::string printed = print_spec(spec);
    std::vector<std::string_view> lines = split(printed, '\n');
    return std::multiset<std::string>(lines.begin(), lines.end());
  };
  Spec spec = parse_spec(text, "a.tacit");
  const std::vector<Invariant> lines = spec.invariants;
  Random rng(1);
  for (int round = 0; round < 60; ++round) {
    const Action action = std::array{Action::accept, Action::reject, Action::reset}.at(rng(0, 2));
    std::set<std::string> ids;
    Spec one_by_one = spec;
    for (const int64_t index : rng.list(4, 0, std::ssize(lines) - 1)) {
      review::decide(one_by_one, {action, *ids.insert(lines[index].id()).first});
    }
    const std::string before = print_spec(spec);
    review::Undo undo(spec, ids);
    review::decide_on_many(spec, action, ids);
    undo.finish(spec);
    EXPECT_EQ(sorted_lines(spec), sorted_lines(one_by_one));
    Spec undone = spec;
    undo.apply(undone);
    EXPECT_EQ(print_spec(undone), before);
  }
}

} // namespace
} // namespace tacit

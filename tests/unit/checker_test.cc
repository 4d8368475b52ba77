#include "checker/diff/spec_diff.h"
#include "checker/why.h"
#include "instrumenter/driver/compiler_command.h"
#include "instrumenter/driver/settings.h"
#include "spec/match/renaming.h"
#include "tests/unit/tables.h"

namespace tacit {

using namespace instrumenter;

namespace {

std::string diff_specs(const Spec& before, const Spec& after) {
  return print_changes(changes_between(before, after));
}

using testing::IsSubstring;

Spec spec_of(const std::string& lines, const std::string& signature = "f(int x, int y)") {
  return parse_spec("tacit 1\nfunction " + signature + "\n" + lines, "spec");
}

TEST(SpecDiff, ComparesMeaningNotSpelling) {
  EXPECT_EQ(diff_specs(spec_of("requires x > 0\nrequires x <= y"),
                       spec_of("requires 1 <= a && b >= a", "f(int a, int b)")),
            "");
  EXPECT_EQ(diff_specs(spec_of("requires x > 5\nrequires y >= 0\nensures unchanged(g)"),
                       spec_of("requires x > 0\nrequires y == 3\nensures return < x")),
            "on entry to f:\n  weakened      x > 5\n            to  x > 0\n  strengthened  y >= "
            "0\n            to  y == 3\n"
            "on exit from f:\n  lost          g == orig(g)\n  gained        return < x\n");
}

TEST(SpecDiff, WhatATypeSaysIsNotLost) {
  const std::string type = "type box\ninvariant 0 <= low && low <= mid\ninvariant mid <= high";
  for (const auto& [signature, line] :
       {std::pair("f(const box *const b)", "requires b->low <= b->high"),
        {"f(Handle b)", "ensures orig(b->high) >= 0"},
        {"f(int n)", "ensures return->high >= 0"},
        {"box::f(box &other)", "requires high + other.high >= 0"}}) {
    EXPECT_EQ(diff_specs(spec_of(line + ("\n" + type), signature), spec_of(type, signature)), "")
        << line;
  }
  EXPECT_NE(diff_specs(spec_of("requires b->high >= 0\n" + type, "f(struct bag *b)"),
                       spec_of(type, "f(struct bag *b)")),
            "");
}

TEST(SpecDiff, TellsDecisionsFromLosses) {
  EXPECT_EQ(
      diff_specs(spec_of("requires x > 0\nrequires y > 0\nobserved ensures return > 0"),
                 spec_of("rejected requires x > 1\nobserved requires y > 0\nensures return > 0")),
      "on entry to f:\n  rejected      x > 0\n  only observed y > 0\n"
      "on exit from f:\n  enforced      return > 0\n");
}

TEST(SpecDiff, TellsAnIndexFromAConstant) {
  EXPECT_NE(diff_specs(spec_of("requires all(a[] <= index)"), spec_of("requires all(a[] <= 4)")),
            "");
}

TEST(Why, DoesNotTakeOneConstantForAnother) {
  EXPECT_PRED_FORMAT2(IsSubstring, "does not follow",
                      explain_why(spec_of("requires x >= 0.0"), "f", "requires x >= 1", nullptr));
}

TEST(Report, ShowsAnElementWhateverItsIndexIsCalled) {
  const PointPtr point = point_of({"a[]", "index_of"});
  const Expr line = bind_condition(parse_expr("a[index_of] < 0"), *point);
  EXPECT_PRED_FORMAT2(
      IsSubstring, "a[index_of] = 8",
      print_values(values_of(line, *point, block_of(*point, {{Cell({7, 8}), cell(1)}}))));
}

TEST(Why, CitesTheLinesThatProveIt) {
  const Spec spec = spec_of("requires x > 0\nrequires y != 7\nensures return >= x");
  EXPECT_EQ(explain_why(spec, "f", "return > 0", nullptr),
            "on exit from f: return > 0 holds, and follows from\n  spec:3: requires   x > 0  "
            "(written by hand)\n"
            "  spec:5: ensures    return >= x  (written by hand)\n");
  EXPECT_PRED_FORMAT2(IsSubstring, "does not follow",
                      explain_why(spec, "f", "return > 1", nullptr));
}

TEST(Why, TestsTheExpressionOnTraces) {
  const ScratchFile table("a.csv", "x,y\n1,2\n5,3\n");
  const Sources traces({table.path()});
  const Spec spec = parse_spec("tacit 1\n", "spec");
  EXPECT_PRED_FORMAT2(IsSubstring, "was refuted by this sample\n  x = 5, y = 3\n",
                      explain_why(spec, "rows", "x < y", &traces));
  EXPECT_PRED_FORMAT2(IsSubstring, "has too little evidence",
                      explain_why(spec, "rows", "x != y", &traces));
}

TEST(Renaming, TellsParametersFromTypes) {
  EXPECT_EQ(renaming_between("f(Ring *r, int v)", "f(Ring *ring, int v)"),
            Renaming({{"r", "ring"}}));
  EXPECT_EQ(renaming_between("f(Ring *r)", "f(Queue *r)"), std::nullopt);
  EXPECT_EQ(renaming_between("f(unsigned int)", "f(unsigned long)"), std::nullopt);
  EXPECT_EQ(renamed(Path::parse("(*r)->r"), {{"r", "q"}}).text(), "(*q)->r");
}

TEST(SpecFile, AnIdDependsOnlyOnThePointAndTheExpression) {
  const std::string id = spec_of("requires x>0").invariants[0].id();
  EXPECT_EQ(spec_of("ensures y > 0\nobserved requires (x > 0)  # why").invariants[1].id(), id);
  EXPECT_NE(spec_of("ensures x > 0").invariants[0].id(), id);
}

TEST(CompilerCommand, LinksTheRuntimeOnlyIntoPrograms) {
  const auto links = [](const std::vector<std::string>& arguments) {
    return parse_compiler_command(arguments, "/").request.link == Link::program;
  };
  EXPECT_TRUE(links({"a.c", "-o", "a"}));
  EXPECT_TRUE(links({"-x", "c", "-"}));
  EXPECT_FALSE(links({"-c", "a.c"}));
  EXPECT_FALSE(links({"-shared", "a.o"}));
  EXPECT_FALSE(links({"-v", "-I", "include"}));
  EXPECT_FALSE(links({"-x", "c++-header", "a.h", "-o", "a.pch"}));
}

TEST(Settings, PatternsMatchPathsFromTheirEnd) {
  EXPECT_TRUE(matches_path({"third_party"}, "/src/third_party/z/a.c"));
  EXPECT_TRUE(matches_path({"z/*.c"}, "/src/third_party/z/a.c"));
  EXPECT_FALSE(matches_path({"party"}, "/src/third_party/z/a.c"));
}

} // namespace
} // namespace tacit

#include "base/files.h"
#include "base/text.h"
#include "inference/evidence/summary_file.h"
#include "tests/unit/tables.h"
#include "trace/model/call_tree.h"
#include "trace/model/in_order.h"
#include "trace/sources.h"

#include <set>
#include <sstream>

namespace tacit {
namespace {

using testing::IsSubstring;

std::string read(const std::string& name, std::string_view contents) {
  return samples_in({ScratchFile(name, contents).path()});
}

std::string error_reading(const std::string& name, std::string_view contents) {
  return error_of([&] { read(name, contents); });
}

TEST(Csv, AsPeopleSaveItGivesTheCleanResult) {
  const std::string clean = read("a.csv", "unit price,n,note\n1.5,1200,a b\n-2.25,,c\n");
  EXPECT_EQ(clean, "in table rows: unit price=1.5 n=1200 note=\"a b\"\n--\nin table rows: unit "
                   "price=-2.25 n=(missing) note=\"c\"\n--\n");
  for (const std::string_view saved :
       {"\xEF\xBB\xBFunit price;n;note\r\n1,5;1200;a b\r\n-2,25;;c\r\n",
        "unit price\tn\tnote\n1.5\t1200\ta b\n\n-2.25\tNA\tc",
        "Prices, 2024\n\nunit price,n,note\n1.5,\"1,200\",\"a b\"\n,,\n-2.25,,c\n",
        "Prices;;\nunit price ; n ; note\n1,50;1.200;a b\n-2,25;;c\n",
        "unit price;n;note\n1,5;1 200;a b\n-2,25;;c\n",
        "unit price,n,note\n1.5,1\u202f200,a b\n-2.25,,c\n",
        "sep=|\nunit price|n|note|\n1.5|1200|a b|\n-2.25||c|\n",
        "\"unit price\",\"n\",\"note\"\r\"1,5\",1200,a b\r\"-2,25\",,c\r"}) {
    EXPECT_EQ(read("a.csv", saved), clean) << saved;
  }
}

std::string row(const std::string& values) {
  return "in table rows: " + values + "\n--\n";
}

TEST(Csv, AStandardFileIsNotGuessedAt) {
  for (const std::string text : {"a;b", "a|b", "a\tb", "a;b;c|d", " a ", "# a"}) {
    for (const std::string mark : {"", "\""}) {
      std::string table = "# of items,tags,y\n";
      std::string expected;
      for (int i = 0; i < 5; ++i) {
        table += fmt::format("{0},{1}{2}{1},7\n", i, mark, text);
        expected += row(fmt::format("# of items={} tags={} y=7", i, base::quote(text)));
      }
      EXPECT_EQ(read("a.csv", table), expected) << table;
    }
  }
  EXPECT_EQ(read("a.csv", "v,list\n0.5,\"1,2\"\n"), row("v=0.5 list=\"1,2\""));
  EXPECT_EQ(read("a.csv", "zip,n\n\"007\",07\n\"7\",1\n"),
            row("zip=\"007\" n=7") + row("zip=\"7\" n=1"));
  EXPECT_EQ(read("a.csv", "n, s\n1, a\n# the end\n"), row("n=1 s=\"a\""));
}

TEST(Csv, ARowOfTotalsIsLeftOutWithARemark) {
  const std::string table = "who,n,price\na,1,2.5\nb,2,3\nc,4,1\n";
  for (const char* last : {"Total,7,\n", ",7,6.5\n"}) {
    const ScratchFile file("a.csv", table + last);
    const Sources sources({file.path()});
    sources.read_all([] { return in_order([](const Sample& /*sample*/) {}); });
    ASSERT_EQ(sources.remarks().size(), 1U);
    EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:5: this row holds the totals", sources.remarks()[0]);
    EXPECT_EQ(samples_in({file.path()}), read("b.csv", table));
  }
  EXPECT_NE(read("a.csv", table + "d,7,2\n"), read("a.csv", table));
}

TEST(Dig, EachLocationIsATable) {
  const std::string trace = "vtrace1; I x; I y\nvtrace2; D z\nvtrace1; 1; -2\nvtrace2; 1.125\n";
  EXPECT_EQ(read("a.csv", trace),
            "in table vtrace1: x=1 y=-2\n--\nin table vtrace2: z=1.125\n--\n");
  EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:5: this row does not fit the 2 variables",
                      error_reading("a.csv", trace + "vtrace1; 1\n"));
  EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:5: the location \"v\" has no header",
                      error_reading("a.csv", trace + "v; 1\n"));
}

TEST(Dig, AnArrayIsASequence) {
  const std::string header = "v; array A; I n; array B\n";
  EXPECT_EQ(
      read("a.csv", header + "v; [3, -1]; 2; [0.5,2]\nv; []; 0; [1]\n"),
      "in table v: A[]=[3, -1] n=2 B[]=[0.5, 2.0]\n--\nin table v: A[]=[] n=0 B[]=[1.0]\n--\n");
  for (const std::string cell : {"[[1], [2]]", "[1,]", "7", "[1", "[", "[a]"}) {
    EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:2: the array \"A\" must be a flat list",
                        error_reading("a.csv", header + "v; " + cell + "; 1; []\n"));
  }
}

std::vector<std::string> remarks_on(const std::string& before, const std::string& after) {
  std::string table = "n,amount\n0,\n";
  for (const std::string number : {"12", "7.5", "300"}) {
    table += fmt::format("1,{}{}{}\n", before, number, after);
  }
  const ScratchFile file("a.csv", table);
  const Sources sources({file.path()});
  sources.read_all([] { return in_order([](const Sample& /*sample*/) {}); });
  return sources.remarks();
}

TEST(Csv, NumbersWithUnitsAreTextWithARemark) {
  for (const auto& [before, after] : {std::pair("", " ms"),
                                      {"", "kg"},
                                      {"$", ""},
                                      {"-\u20ac", ""},
                                      {"", "%"},
                                      {"EUR ", ""},
                                      {"", " m2"},
                                      {"-", "\u00a0\u00b0C"}}) {
    const std::vector<std::string> remarks = remarks_on(before, after);
    ASSERT_EQ(remarks.size(), 1U) << before << after;
    EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:3: the column \"amount\" was read as text", remarks[0]);
  }
  for (const auto& [before, after] :
       {std::pair("", ""), {"R", ""}, {"2024-01-", ""}, {"number ", ""}}) {
    EXPECT_EQ(remarks_on(before, after).size(), 0U) << before << after;
  }
}

TEST(Csv, ARunColumnGroupsRows) {
  EXPECT_EQ(read("a.csv", "Run,x\na,1\nb,2\na,3\n"),
            "in table rows: x=1\nin table rows: x=3\n--\nin table rows: x=2\n--\n");
}

TEST(Csv, NamesWhatIsAmbiguousOrWrong) {
  EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:2: the mark in \"1,200\" may be decimal",
                      error_reading("a.csv", "x;y\n1,200;3\n"));
  EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:3: \"2,5\" has a decimal comma",
                      error_reading("a.csv", "x;y\n1.5;1\n2,5;2\n"));
  EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:4: this row has 3 cells",
                      error_reading("a.csv", "x,y\n1,2\n1,2\n1,2,5\n"));
  EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:2: a quote opens here",
                      error_reading("a.csv", "x,y\n1,\"2\n3,4\n"));
  EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:1: expected a header",
                      error_reading("a.csv", "1,2\n3,4\n"));
  EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:1: two columns are called",
                      error_reading("a.csv", "x,x\n3,4\n"));
  EXPECT_PRED_FORMAT2(IsSubstring, "a.csv:5: the column \"y\" holds numbers",
                      error_reading("a.csv", "x,y\n1,1\n2,2\n3,3\n4,four\n"));
}

constexpr std::string_view format_1 =
    "VarComparability\nimplicit\n\nDECLARE\nC.f(int):::ENTER\nn\nint\nint\n1\nthis.a[]\nint[]\nint["
    "]\n2[1]\nC.k\nint\nint = 9\n3\n\n"
    "DECLARE\nC.f(int):::EXIT7\nn\nint\nint\n1\nreturn\njava.lang.String\njava.lang.String\n-1\n\n";
constexpr std::string_view samples_1 =
    "C.f(int):::ENTER\nthis_invocation_nonce\n1\nn\n4\n1\nthis.a[]\n[1 2]\n1\n\n"
    "C.f(int):::ENTER\nthis_invocation_nonce\n2\nn\n5\n1\nthis.a[]\nnonsensical\n2\n\n"
    "C.f(int):::EXIT7\nthis_invocation_nonce\n1\nn\n0\n1\nreturn\n\"a \\\"b\\\"\"\n1\n";

TEST(Daikon, Format1PairsExitsWithEntriesByNonce) {
  const ScratchFile declarations("a.decls", format_1);
  const std::string samples =
      samples_in({declarations.path(), ScratchFile("a.dtrace", samples_1).path()});
  EXPECT_EQ(
      samples,
      "on entry to C.f: n=4 this.a[]=[1, 2] C.k=9\non entry to C.f: n=5 this.a[]=(missing) C.k=9\n"
      "on exit from C.f: return=\"a \\\"b\\\"\" n=4 @this.a[]=[1, 2] @C.k=9\n--\n");
  EXPECT_EQ(read("a.dtrace", std::string(format_1).append(samples_1)), samples);
}

TEST(Daikon, Format2) {
  EXPECT_EQ(read("a.dtrace",
                 "decl-version 2.0\n\nppt ..f(int\\_x):::ENTER\n ppt-type enter\n variable ::p\n  "
                 "rep-type hashcode\n"
                 " variable ::p[..].v\n  rep-type double[]\n  comparability 3\n\n"
                 "..f(int\\_x):::ENTER\n::p\n0x10\n1\n::p[..].v\n[ 1.5 NaN -Infinity ]\n1\n"),
            "on entry to f: ::p=0x10 ::p[].v=[1.5, NaN, -INFINITY]\n--\n");
}

constexpr std::string_view format_2 =
    "decl-version 2.0\n\nppt f:::ENTER\nvariable total\nrep-type int\nvariable n\nrep-type "
    "int\nflags is_param\n\n"
    "ppt f:::EXIT1\nvariable total\nrep-type int\nvariable n\nrep-type int\nflags is_param\n\n";

std::string call(int nonce) {
  return fmt::format("f:::ENTER\nthis_invocation_nonce\n{0}\ntotal\n1\n1\nn\n2\n1\n\n"
                     "f:::EXIT1\nthis_invocation_nonce\n{0}\ntotal\n3\n1\nn\n0\n1\n\n",
                     nonce);
}

TEST(Daikon, OnlyAParameterStandsForItsValueOnEntry) {
  EXPECT_EQ(read("a.dtrace", std::string(format_2) + call(0)),
            "on entry to f: total=1 n=2\non exit from f: total=3 @total=1 n=2\n--\n");
}

TEST(Daikon, EachAppendedExecutionIsARun) {
  const std::string run = std::string(format_2) + call(0) + call(1);
  const std::string one = read("a.dtrace", run);
  EXPECT_EQ(read("a.dtrace", run + call(0) + call(1)), one + one);
  EXPECT_EQ(read("a.dtrace", run + std::string(format_2) + call(2) + call(3)), one + one);
  EXPECT_EQ(read("a.dtrace", std::string(format_2) + call(0) + call(0)), one);
}

TEST(Daikon, DeclarationsMayBeInAnotherTrace) {
  const ScratchFile first("a.dtrace-1", std::string(format_2) + call(0));
  const std::string one = samples_in({first.path()});
  EXPECT_EQ(samples_in({first.path(), ScratchFile("b.dtrace", call(0)).path()}), one + one);
}

TEST(Daikon, Escapes) {
  EXPECT_EQ(read("a.dtrace", "ppt p:::POINT\nvariable s\nrep-type string\n\np:::POINT\ns\n"
                             R"("a\001b\u00e9\ud83d\ude00\0\611\\n\b\ud800\"")"
                             "\n1\n"),
            "in table p: s=" +
                base::quote(std::string("a\001b\u00e9\U0001f600") + '\0' + "11\\n\b\\ud800\"") +
                "\n--\n");
}

TEST(Daikon, DamageIsReportedWithItsLine) {
  const std::string whole = std::string(format_1).append(samples_1);
  EXPECT_PRED_FORMAT2(IsSubstring, "a.dtrace:1: the point \"C.f(int):::ENTER\" is not declared",
                      error_reading("a.dtrace", samples_1));
  EXPECT_PRED_FORMAT2(IsSubstring, "a.dtrace:57: the trace is truncated",
                      error_reading("a.dtrace", whole.substr(0, whole.size() - 2)));
  EXPECT_PRED_FORMAT2(
      IsSubstring, "a.dtrace:37: \"[1 x]\" is not a value",
      error_reading("a.dtrace", std::string(whole).replace(whole.find("[1 2]"), 5, "[1 x]")));
}

// Every format that a release has written stays in tests/formats, and must still open.
TEST(Formats, Trace1) {
  const std::string samples = samples_in({TACIT_FORMATS "/version-1.trace"});
  EXPECT_PRED_FORMAT2(IsSubstring, "on entry to queue_new: capacity=15\n", samples);
  EXPECT_EQ(std::ranges::count(samples, '\n'), 517);
}

// Its calls end in a later run, on a fiber, and in both processes of a fork.
TEST(Formats, Trace2) {
  const std::string samples = samples_in({TACIT_FORMATS "/version-2.trace"});
  for (const char* sample :
       {"from begin: return=11 ticket=10\n", "from yield: return=40 ticket=20\n",
        "from split: return=-30 ticket=30\n", "from split: return=30 ticket=30\n"}) {
    EXPECT_PRED_FORMAT2(IsSubstring, sample, samples);
  }
  EXPECT_EQ(std::ranges::count(samples, '\n'), 20);
}

// It has the objects that walks reached.
TEST(Formats, Trace3) {
  const std::string samples = samples_in({TACIT_FORMATS "/version-3.trace"});
  EXPECT_PRED_FORMAT2(IsSubstring, "on entry to couple:", samples);
  Evidence evidence;
  Sources({TACIT_FORMATS "/version-3.trace"}).read(0, evidence.consumer());
  EXPECT_TRUE(evidence.places().contains({PointKind::object, "car", "", "walk"}));
}

TEST(Trace, SkippingCallsLeavesTheOthersAsTheyAre) {
  for (const char* path : {TACIT_FORMATS "/version-1.trace", TACIT_FORMATS "/version-2.trace"}) {
    const std::string all = samples_in({path});
    size_t shortest = all.size();
    for (uint64_t seed = 0; seed < 20; ++seed) {
      const auto is_wanted = [&](const Frame& frame) {
        return mix_hash(seed, hash_text(frame.entry->owner)) >> 63U == 0;
      };
      std::set<std::string> unwanted;
      const std::string some = samples_in({path}, [&](const Frame& frame) {
        if (!is_wanted(frame)) {
          unwanted.insert(fmt::format(" {}:", function_name(frame.entry->owner)));
        }
        return is_wanted(frame);
      });
      const auto wanted_in = [&](const std::string& text) {
        std::vector<std::string> lines;
        std::istringstream in(text);
        for (std::string line; std::getline(in, line);) {
          if (std::ranges::none_of(unwanted, [&](const std::string& name) {
                return line.find(name) != std::string::npos;
              })) {
            lines.push_back(line);
          }
        }
        return lines;
      };
      EXPECT_EQ(wanted_in(some), wanted_in(all));
      shortest = std::min(shortest, some.size());
    }
    EXPECT_LT(shortest, all.size());
  }
}

TEST(Trace, AFullCallTreeStillKnowsEachCaller) {
  const Point outer;
  const Point inner;
  CallTree tree;
  const Frame* root = tree.enter(&outer, nullptr);
  for (uint32_t line = 1; line < 600'000; ++line) {
    const Frame* frame = tree.enter(&inner, root, line);
    ASSERT_EQ(frame->caller, root);
    ASSERT_EQ(tree.enter(&outer, frame, line)->caller->entry, &inner);
  }
}

TEST(Formats, Trace2ListsItsLosses) {
  std::vector<Loss> losses;
  Sources({TACIT_FORMATS "/version-2.trace"}).read(0, [&] {
    return in_order([](const Sample& /*sample*/) {},
                    [&](const trace::Run& run) { losses = run.losses; });
  });
  ASSERT_EQ(losses.size(), 1U);
  EXPECT_EQ(losses[0].signature, "forward(int x)");
  EXPECT_EQ(losses[0].cause, "it left by a musttail call");
  EXPECT_EQ(losses[0].calls, 1U);
}

TEST(Formats, Spec1) {
  const std::string text = read_file(TACIT_FORMATS "/version-1.tacit");
  const Spec spec = parse_spec(text, "spec");
  EXPECT_EQ(print_spec(spec), text);
  EXPECT_EQ(std::ranges::count(spec.invariants, true, &Invariant::written), 1);
  EXPECT_EQ(std::ranges::count(spec.invariants, true, &Invariant::accepted), 2);
  EXPECT_EQ(spec.rejected.size(), 2U);
}

TEST(Formats, Spec2) {
  const std::string text = read_file(TACIT_FORMATS "/version-2.tacit");
  const Spec spec = parse_spec(text, "spec");
  EXPECT_EQ(print_spec(spec), text);
  EXPECT_EQ(spec.provenance.known, std::vector<std::string>{"queue_peek"});
}

TEST(Formats, Spec3) {
  const std::string text = read_file(TACIT_FORMATS "/version-3.tacit");
  const Spec spec = parse_spec(text, "spec");
  EXPECT_EQ(print_spec(spec), text);
  EXPECT_EQ(std::ranges::count(spec.invariants, true, &Invariant::written), 0);
  EXPECT_TRUE(spec.invariants.back().is_detail);
  EXPECT_EQ(spec.invariants.front().place.owner, "door_tag");
  EXPECT_EQ(spec.constants.at("IS_LOCKED"), 4);
}

TEST(Spec, ATinyRateOfFalseAlarmsIsNotRoundedToNone) {
  EXPECT_PRED_FORMAT2(IsSubstring, "on 0.0003% of new runs like these (at most 12.3%,",
                      describe_false_alarms({.false_alarms = FalseAlarms{0.02, 3.3e-6, 0.123}}));
}

TEST(Formats, Summary1) {
  Evidence evidence;
  read_summary(TACIT_FORMATS "/version-1.summary", evidence);
  const Spec spec = infer(evidence, {}).spec;
  EXPECT_EQ(spec.runs, 12U);
  EXPECT_EQ(spec.provenance.reached.describe(), "6 of 6 functions, 8 of 8 exits");
  EXPECT_PRED_FORMAT2(IsSubstring, "q->offered == orig(q->offered) + 1", print_spec(spec));
}

TEST(Formats, Summary2) {
  Evidence evidence;
  read_summary(TACIT_FORMATS "/version-2.summary", evidence);
  EXPECT_PRED_FORMAT2(IsSubstring, "return == x + 40961", print_spec(infer(evidence, {}).spec));
  EXPECT_TRUE(evidence.literals().has_integer(40961));
}

TEST(Formats, Profile1) {
  const Profile profile = read_profile(TACIT_FORMATS "/version-1.profile");
  const auto* entry = profile.find({.owner = "queue_new(int capacity)"});
  ASSERT_NE(entry, nullptr);
  EXPECT_EQ(entry->second.at("capacity").runs, 12U);
}

TEST(Formats, ALaterVersionIsRefused) {
  EXPECT_PRED_FORMAT2(IsSubstring, "spec:1:7: the spec has format '9'",
                      error_of([] { parse_spec("tacit 9\n", "spec"); }));
  EXPECT_PRED_FORMAT2(
      IsSubstring, "the trace has format 4",
      error_reading("a.trace", read_file(TACIT_FORMATS "/version-2.trace").replace(12, 1, "\4")));
}

} // namespace
} // namespace tacit
